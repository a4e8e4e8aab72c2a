{{- /* No pod carries a checksum of this: the services follow the file, and a restart would end players' streams. */}}
{{- if .Values.config }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "lineup.metadata" (list . "config") | nindent 2 }}
data:
  lineup.yaml: {{ quote .Values.config }}
  {{- range $name, $text := .Values.ruleSets }}
  {{ quote $name }}: {{ quote $text }}
  {{- end }}
{{- end }}
