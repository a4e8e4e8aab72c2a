{{- if .Values.frontend.enabled }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "lineup.metadata" (list . "frontend") | nindent 2 }}
  {{- with .Values.api.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.api.type }}
  selector:
    {{- include "lineup.selector" (list . "frontend") | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.api.httpPort }}, targetPort: http}
    - {name: grpc, port: {{ .Values.api.grpcPort }}, targetPort: grpc}
{{- end }}

{{- /* Headless, because a cluster IP would pin each gRPC client to one pod. */}}
{{- range include "lineup.parts" . | fromJsonArray }}
{{- if .ports.grpc }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "lineup.metadata" (list $ (eq .name "frontend" | ternary "frontend-headless" .name)) | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "lineup.selector" (list $ .name) | nindent 4 }}
  ports:
    - {name: grpc, port: {{ .ports.grpc }}, targetPort: grpc}
{{- end }}
{{- end }}
