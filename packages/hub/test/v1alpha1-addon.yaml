# An addon as it was written before v1beta1 existed.
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ClusterManagementAddOn
metadata:
  name: logs
spec:
  addOnMeta:
    displayName: Logs
  addOnConfiguration:
    crdName: logconfigs.example.com
  supportedConfigs:
    - group: addon.open-cluster-management.io
      resource: addontemplates
      defaultConfig:
        name: logs-v1
    - group: addon.open-cluster-management.io
      resource: addondeploymentconfigs
  installStrategy:
    type: Manual
---
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ManagedClusterAddOn
metadata:
  name: logs
  namespace: default
spec:
  installNamespace: logging
---
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: AddOnDeploymentConfig
metadata:
  name: logs
  namespace: default
spec:
  customizedVariables:
    - name: LEVEL
      value: debug
