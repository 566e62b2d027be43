apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: {{ .Release.Name }}
    spec:
      {{- include "status-page.security" . | nindent 6 }}
      containers:
        - name: server
          image: {{ .Values.image | quote }}
          command: [httpd, -f, -p, {{ .Values.port | quote }}, -h, /page]
          ports:
            - name: http
              containerPort: {{ .Values.port }}
          readinessProbe:
            httpGet:
              path: /status.txt
              port: http
          volumeMounts:
            - name: page
              mountPath: /page
      volumes:
        - name: page
          configMap:
            name: {{ .Release.Name }}
