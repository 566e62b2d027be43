apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSetBinding
metadata:
  name: global
  namespace: default
spec:
  clusterSet: global
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: web
  namespace: default
spec:
  # Without these, a cluster that goes offline would leave the placement and lose the addon.
  tolerations:
    - { key: cluster.open-cluster-management.io/unreachable, operator: Exists }
    - { key: cluster.open-cluster-management.io/unavailable, operator: Exists }
  decisionStrategy:
    groupStrategy:
      decisionGroups:
        - groupName: canary
          groupClusterSelector:
            labelSelector:
              matchLabels: { tier: canary }
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  name: web
spec:
  installStrategy:
    type: Placements
    placements:
      - name: web
        namespace: default
        rolloutStrategy:
          type: Progressive
          progressive:
            mandatoryDecisionGroups: [{ groupName: canary }]
            maxConcurrency: 25%
            progressDeadline: 5m
