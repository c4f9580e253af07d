# One region. See docs/fleet.md for the secrets that it refers to.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: default # where Agones runs game servers unless told otherwise
resources: [redis.yaml, gateway.yaml, manager.yaml, gameservers.yaml, edge.yaml]
configMapGenerator:
  - name: tickwire
    files: [cluster.toml, edge.toml]
generatorOptions:
  disableNameSuffixHash: true # kustomize would not update the name inside an Agones Fleet
images:
  - {name: tickwire, newName: registry.example.com/tickwire, newTag: "1"}
