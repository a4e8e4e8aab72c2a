{{- with .Values.metrics.podMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- merge (include "lineup.metadata" (list $ "metrics") | fromYaml) (dict "labels" (.labels | default dict)) | toYaml | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "lineup.releaseLabels" $ | nindent 6 }}
  podMetricsEndpoints:
    - {port: status, path: /metrics, interval: {{ .interval }}}
{{- end }}
{{- end }}
