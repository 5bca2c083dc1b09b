apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: troupe
spec:
  # Each node also has a Service below, and its lines in nginx/three-nodes.conf.
  replicas: 3
  serviceName: troupe-nodes
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: troupe }
  template:
    metadata:
      labels: { app: troupe }
      annotations:
        prometheus.io/scrape: 'true'
        prometheus.io/port: '8932'
    spec:
      automountServiceAccountToken: false
      # Links would put variables such as TROUPE_0_PORT among the settings.
      enableServiceLinks: false
      # The pause before SIGTERM, TROUPE_TIMEOUT_SHUTDOWN, and 10 s to save profiles and close browsers.
      terminationGracePeriodSeconds: 80
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise each start would make the profiles readable by the group.
        fsGroupChangePolicy: OnRootMismatch
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: troupe }
      containers:
        - name: troupe
          image: troupe
          env:
            - { name: TROUPE_PUBLIC_URL, value: 'https://troupe.example.com' }
            - name: TROUPE_NODE_ID
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - { name: TROUPE_MONITOR_HOST, value: 0.0.0.0 }
            - { name: TROUPE_MONITOR_PORT, value: '8932' }
            - { name: TROUPE_USER_HEADER, value: X-Troupe-User }
            # The router has no fixed address, so network.yaml is what keeps other pods out. Narrow this to your pod network.
            - { name: TROUPE_TRUSTED_PROXY, value: '10.0.0.0/8,100.64.0.0/10,172.16.0.0/12,192.168.0.0/16' }
            # A page that reached another node could claim to be any user.
            - { name: TROUPE_BLOCK_PRIVATE_NETWORK, value: 'true' }
            - { name: TROUPE_NO_SANDBOX, value: 'false' }
            - { name: TROUPE_RATE_LIMIT, value: '1200' }
            - { name: TROUPE_TIMEOUT_SHUTDOWN, value: '60000' }
          ports:
            - { name: mcp, containerPort: 8931 }
            - { name: monitor, containerPort: 8932 }
          readinessProbe:
            httpGet: { path: /ready, port: monitor }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /health, port: mcp }
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 4
          lifecycle:
            # The Services let go of the pod meanwhile.
            preStop:
              exec: { command: [sleep, '5'] }
          resources:
            # The default of --max-browsers follows the memory limit.
            requests: { cpu: '1', memory: 4Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            - { name: home, mountPath: /home/troupe }
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: troupe-data }
        - { name: tmp, emptyDir: {} }
        - { name: home, emptyDir: {} }
---
# Profiles and blobs, for all the nodes. Its storage class must make flock work between machines.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: troupe-data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 20Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: troupe
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: troupe }
---
apiVersion: v1
kind: Service
metadata:
  name: troupe-nodes
spec:
  clusterIP: None
  selector: { app: troupe }
  ports:
    - { name: monitor, port: 8932, targetPort: monitor }
---
# A Service for each node gives nginx an address that outlasts the pod, and refuses connections while it is not ready.
apiVersion: v1
kind: Service
metadata:
  name: troupe-0
spec:
  selector: { statefulset.kubernetes.io/pod-name: troupe-0 }
  ports:
    - { name: mcp, port: 8931, targetPort: mcp }
---
apiVersion: v1
kind: Service
metadata:
  name: troupe-1
spec:
  selector: { statefulset.kubernetes.io/pod-name: troupe-1 }
  ports:
    - { name: mcp, port: 8931, targetPort: mcp }
---
apiVersion: v1
kind: Service
metadata:
  name: troupe-2
spec:
  selector: { statefulset.kubernetes.io/pod-name: troupe-2 }
  ports:
    - { name: mcp, port: 8931, targetPort: mcp }
