{{- define "lineup.namespacePeer" -}}
namespaceSelector:
  matchLabels: {kubernetes.io/metadata.name: {{ quote . }}}
{{- end -}}

{{/* The services that hold the store's password. Functions and the evaluator call nothing of Lineup's. */}}
{{- define "lineup.trustedPeer" -}}
podSelector:
  matchLabels:
    {{- include "lineup.releaseLabels" . | nindent 4 }}
  matchExpressions:
    - {key: app.kubernetes.io/component, operator: In, values: [frontend, director, ratingsvc]}
{{- end -}}

{{- if .Values.networkPolicy.enabled }}
{{- range $part := include "lineup.parts" . | fromJsonArray }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "lineup.metadata" (list $ .name) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "lineup.selector" (list $ .name) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        {{- range .ports }}
        - port: {{ . }}
        {{- end }}
      from:
        - {{ include "lineup.trustedPeer" $ | indent 10 | trim }}
    {{- if eq .name "frontend" }}
    - ports: [{port: {{ .ports.http }}}, {port: {{ .ports.grpc }}}]
      {{- with $.Values.networkPolicy.apiFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- else if not (has .name (list "director" "ratingsvc")) }}
    - ports: [{port: {{ .ports.grpc }}}]
      from:
        - podSelector:
            matchLabels:
              release: {{ quote $.Values.openMatch.release }}
              component: {{ eq .name "evaluator" | ternary "synchronizer" "backend" }}
          {{- include "lineup.namespacePeer" $.Values.openMatch.namespace | nindent 10 }}
    {{- end }}
    {{- if and $.Values.metrics.namespace .ports.status }}
    - ports: [{port: {{ .ports.status }}}]
      from:
        - {{ include "lineup.namespacePeer" $.Values.metrics.namespace | indent 10 | trim }}
    {{- end }}
{{- end }}

{{- if include "lineup.bringsRedis" . }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "lineup.metadata" (list . "redis") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "lineup.selector" (list . "redis") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 6379}]
      from:
        - {{ include "lineup.trustedPeer" . | indent 10 | trim }}
{{- end }}

{{- if eq (include "lineup.archiveSource" .) "chart" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "lineup.metadata" (list . "archive") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "lineup.selector" (list . "archive") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 5432}]
      from:
        - {{ include "lineup.trustedPeer" . | indent 10 | trim }}
        {{- with .Values.networkPolicy.archiveFrom }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}

{{- if .Values.networkPolicy.closeOpenMatch }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- /* Releases of one name in several namespaces may share an Open Match. */}}
  name: {{ include "lineup.prefix" . }}.{{ .Release.Namespace }}
  namespace: {{ quote .Values.openMatch.namespace }}
  labels:
    {{- include "lineup.releaseLabels" . | nindent 4 }}
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {}
    - ports: [{port: grpc}]
      from:
        - podSelector:
            matchLabels:
              {{- include "lineup.releaseLabels" . | nindent 14 }}
          {{- include "lineup.namespacePeer" .Release.Namespace | nindent 10 }}
    {{- with .Values.metrics.namespace }}
    - ports: [{port: http}, {port: metrics}]
      from:
        - {{ include "lineup.namespacePeer" . | indent 10 | trim }}
    {{- end }}
{{- end }}
{{- end }}
