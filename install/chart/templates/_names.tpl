{{/* The start of every name. It leaves room for "-fn-" and a function's 20 characters. */}}
{{- define "lineup.prefix" -}}
{{- $name := contains "lineup" .Release.Name | ternary .Release.Name (printf "%s-lineup" .Release.Name) -}}
{{- if gt (len $name) 39 -}}
{{- $name = printf "%s-%s" (trunc 32 $name | trimSuffix "-") (sha256sum $name | trunc 6) -}}
{{- end -}}
{{- $name -}}
{{- end -}}

{{- define "lineup.releaseLabels" -}}
app.kubernetes.io/name: lineup
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* The next four take (list $ COMPONENT). */}}
{{- define "lineup.name" -}}
{{ include "lineup.prefix" (first .) }}-{{ last . }}
{{- end -}}

{{- define "lineup.host" -}}
{{ include "lineup.name" . }}.{{ (first .).Release.Namespace }}.svc
{{- end -}}

{{- define "lineup.selector" -}}
{{ include "lineup.releaseLabels" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{- define "lineup.metadata" -}}
{{- $root := first . -}}
name: {{ include "lineup.name" . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "lineup.selector" . | nindent 2 }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
  helm.sh/chart: {{ printf "%s-%s" $root.Chart.Name $root.Chart.Version | replace "+" "_" }}
{{- end -}}

{{/* (list $ SERVICE): the address that Open Match's chart gives one of its services. */}}
{{- define "lineup.openMatchAddress" -}}
{{- $om := (first .).Values.openMatch -}}
{{- $prefix := contains "open-match" $om.release | ternary $om.release (printf "%s-open-match" $om.release) -}}
{{- $port := get (dict "query" 50503 "frontend" 50504 "backend" 50505) (last .) -}}
{{- get $om (last .) | default (printf "%s-%s.%s.svc:%d" $prefix (last .) $om.namespace $port) -}}
{{- end -}}
