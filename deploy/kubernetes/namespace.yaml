apiVersion: v1
kind: Namespace
metadata:
  name: troupe
  labels:
    # "restricted" would ask for a seccomp profile, and the runtimes' default one forbids Chromium's sandbox.
    pod-security.kubernetes.io/enforce: baseline
