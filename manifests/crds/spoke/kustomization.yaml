# Generated from packages/api/src/schemas by `npm run generate`. Do not edit.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - appliedmanifestworks.yaml
  - clusterclaims.yaml
