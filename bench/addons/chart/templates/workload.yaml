# It names the cluster, so no two clusters can share a run of Helm.
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: default, name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      containers: [{name: agent, image: "example.test/agent:{{ .Values.version }}"}]
{{- range list "a" "b" "c" "d" }}
---
apiVersion: v1
kind: ConfigMap
metadata: {namespace: default, name: agent-{{ . }}}
data: {settings: "{{ $.Values.version }} {{ $.Values.clusterName }} {{ repeat 400 "-" }}"}
{{- end }}
