# Three Troupe nodes behind nginx. See docs/deploying.md for the Secret that they need.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: troupe
resources:
  - namespace.yaml
  - nodes.yaml
  - router.yaml
  - network.yaml
  - ../../nginx
images:
  - name: troupe
    newName: registry.example.com/troupe
    newTag: 0.1.0
