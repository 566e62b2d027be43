apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Release.Namespace | quote }}
  annotations:
    # An AddOnDeploymentConfig may name a namespace that other addons use too, so it outlives this one.
    addon.open-cluster-management.io/deletion-orphan: ""
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  status.txt: {{ printf "%s (%s): %s\n" .Values.clusterName .Values.region .Values.message | quote }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    app.kubernetes.io/name: {{ .Release.Name }}
  ports:
    - port: 80
      targetPort: http
