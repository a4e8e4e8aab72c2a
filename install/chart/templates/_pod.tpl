{{/* (list $ VALUES USER): what every pod's spec has. */}}
{{- define "lineup.podSettings" -}}
{{- $user := last . -}}
automountServiceAccountToken: false
{{- /* A Service named lineup-* would otherwise add LINEUP_* variables, which are flags. */}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ $user }}
  runAsGroup: {{ $user }}
  fsGroup: {{ $user }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with (first .).Values.imagePullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $key, $value := pick (index . 1) "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
{{- if $value }}
{{ toYaml (dict $key $value) }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "lineup.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end -}}

{{/*
(list $ PART): its volumes by name. Each is mounted whole at /etc/lineup/NAME, because Kubernetes never updates a subPath.
*/}}
{{- define "lineup.volumes" -}}
{{- $root := first . -}}
{{- $part := last . -}}
{{- $values := $root.Values -}}
{{- if include "lineup.readsConfig" . }}
config:
  projected:
    defaultMode: 0440
    sources:
      {{- /* Every entry, so that a new rule set restarts nothing. */}}
      - configMap:
          name: {{ $values.existingConfigMap | default (include "lineup.name" (list $root "config")) | quote }}
      {{- if eq $part.name "director" }}
      {{- /* Optional, so that a missing file stops only the playlists that need it. */}}
      {{- range $values.allocatorFiles }}
      - secret:
          name: {{ quote .secret }}
          optional: true
          items: [{key: {{ quote .key }}, path: {{ quote .path }}}]
      {{- end }}
      {{- end }}
{{- end }}
{{- $secrets := dict "internal-tls" $values.tls.internalSecret }}
{{- if eq $part.name "frontend" }}
{{- $secrets = merge $secrets (dict "auth" $values.auth.secret "public-tls" $values.tls.publicSecret) }}
{{- end }}
{{- if has $part.name (list "frontend" "director" "ratingsvc") }}
{{- $_ := set $secrets "redis" $values.redis.urlSecret }}
{{- if eq (include "lineup.archiveSource" $root) "urlSecret" }}
{{- $_ := set $secrets "archive" $values.archive.urlSecret }}
{{- end }}
{{- $_ := set $secrets "ratings-key" ($values.auth.ratingsSecret | default (include "lineup.name" (list $root "ratings-key"))) }}
{{- end }}
{{- range $name, $secret := $secrets }}
{{- if $secret }}
{{ $name }}:
  secret: {secretName: {{ quote $secret }}, defaultMode: 0440}
{{- end }}
{{- end }}
{{- end -}}

{{/* PART */}}
{{- define "lineup.probes" -}}
{{- if .command -}}
startupProbe:
  httpGet: {path: /healthz, port: status}
  periodSeconds: 2
  failureThreshold: 60
livenessProbe:
  httpGet: {path: /healthz, port: status}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: status}
  periodSeconds: 5
  timeoutSeconds: 3
{{- else -}}
{{- /* A function in another language may have no health service. */ -}}
startupProbe:
  tcpSocket: {port: grpc}
  periodSeconds: 2
  failureThreshold: 60
livenessProbe:
  tcpSocket: {port: grpc}
  failureThreshold: 6
readinessProbe:
  tcpSocket: {port: grpc}
  periodSeconds: 5
{{- end -}}
{{- end -}}
