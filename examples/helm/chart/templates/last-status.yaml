apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-last-status
  annotations:
    # Held back until the addon is removed. The other objects stay until it has succeeded.
    addon.open-cluster-management.io/addon-pre-delete: ""
spec:
  backoffLimit: 2
  template:
    spec:
      {{- include "status-page.security" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: record
          image: {{ .Values.image | quote }}
          command: [cat, /page/status.txt]
          volumeMounts:
            - name: page
              mountPath: /page
      volumes:
        - name: page
          configMap:
            name: {{ .Release.Name }}
