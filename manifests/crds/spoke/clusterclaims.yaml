# Generated from packages/api/src/schemas by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterclaims.cluster.open-cluster-management.io
  labels:
    app.kubernetes.io/managed-by: spokewise
spec:
  group: cluster.open-cluster-management.io
  scope: Cluster
  names:
    kind: ClusterClaim
    listKind: ClusterClaimList
    plural: clusterclaims
    singular: clusterclaim
  conversion:
    strategy: None
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Value
          jsonPath: .spec.value
          type: string
        - name: Age
          jsonPath: .metadata.creationTimestamp
          type: date
      schema:
        openAPIV3Schema:
          description: A fact about this cluster, which its agent reports to the hub.
          type: object
          properties:
            apiVersion:
              type: string
              description: The group and version of this object's schema.
            kind:
              type: string
              description: The kind of this object.
            metadata:
              type: object
            spec:
              description: The fact.
              type: object
              properties:
                value:
                  type: string
                  description: The claimed value.
                  minLength: 1
                  maxLength: 1024
