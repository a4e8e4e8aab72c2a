{{/*
(list $ PART): a container's variables. Flags are set this way so that a command run with `kubectl exec`,
such as `lineup doctor`, has them too.
*/}}
{{- define "lineup.env" -}}
{{- $root := first . -}}
{{- $part := last . -}}
{{- $env := list -}}
{{- $flags := include "lineup.flags" . | fromYaml -}}
{{- if has $part.name (list "frontend" "director" "ratingsvc") -}}
  {{- with $root.Values.redis.urlSecret -}}
    {{- $env = append $env (dict "name" "LINEUP_REDIS" "valueFrom" (dict "secretKeyRef" (dict "name" . "key" "url"))) -}}
  {{- else -}}
    {{- $env = append $env (dict "name" "REDIS_PASSWORD" "valueFrom" (include "lineup.redisPassword" $root | fromYaml)) -}}
    {{- $_ := set $flags "redis" (printf "redis://:$(REDIS_PASSWORD)@%s:6379" (include "lineup.host" (list $root "redis"))) -}}
  {{- end -}}
  {{- $source := include "lineup.archiveSource" $root -}}
  {{- if eq $source "chart" -}}
    {{- $env = append $env (dict "name" "PGPASSWORD" "valueFrom" (include "lineup.archivePassword" $root | fromYaml)) -}}
    {{- $_ := set $flags "archive" (printf "postgres://lineup@%s:5432/lineup?sslmode=disable" (include "lineup.host" (list $root "archive"))) -}}
  {{- else if hasPrefix "url" $source -}}
    {{- $secret := $root.Values.archive.urlSecret | default (include "lineup.name" (list $root "archive")) -}}
    {{- $env = append $env (dict "name" "LINEUP_ARCHIVE" "valueFrom" (dict "secretKeyRef" (dict "name" $secret "key" "url"))) -}}
  {{- else -}}
    {{- $_ := set $flags "archive" $source -}}
  {{- end -}}
{{- end -}}
{{- range $flag, $value := $flags -}}
  {{- if $value -}}
    {{- $env = append $env (dict "name" (print "LINEUP_" (upper $flag | replace "-" "_")) "value" (toString $value)) -}}
  {{- end -}}
{{- end -}}
{{- with include "lineup.shareOfMemory" (list $part.values.resources 0.9) -}}
  {{- $env = append $env (dict "name" "GOMEMLIMIT" "value" .) -}}
{{- end -}}
{{- /* Server-side apply refuses a name that is there twice. */ -}}
{{- range $extra := $part.values.extraEnv -}}
  {{- $kept := list -}}
  {{- range $env -}}
    {{- if ne .name $extra.name }}{{ $kept = append $kept . }}{{ end -}}
  {{- end -}}
  {{- $env = append $kept $extra -}}
{{- end -}}
{{- toYaml $env -}}
{{- end -}}

{{- define "lineup.redisPassword" -}}
secretKeyRef:
  name: {{ .Values.redis.passwordSecret | default (include "lineup.name" (list . "redis")) | quote }}
  key: password
{{- end -}}

{{- define "lineup.archivePassword" -}}
secretKeyRef:
  name: {{ .Values.archive.passwordSecret | default (include "lineup.name" (list . "archive")) | quote }}
  key: password
{{- end -}}

{{/* (list $ PART): its flags by name. An empty one is left out. */}}
{{- define "lineup.flags" -}}
{{- $root := first . -}}
{{- $part := last . -}}
{{- $values := $root.Values -}}
log-level: {{ $values.logLevel }}
{{- if include "lineup.readsConfig" . }}
config: /etc/lineup/config/lineup.yaml
{{- end }}

{{- if not $part.command }}
listen: ":{{ $part.ports.grpc }}"
{{- else if eq $part.name "frontend" }}
http: ":{{ $part.ports.http }}"
grpc: ":{{ $part.ports.grpc }}"
metrics: ":{{ $part.ports.status }}"
{{- else }}
http: ":{{ $part.ports.status }}"
{{- with $part.ports.grpc }}
grpc: ":{{ . }}"
{{- end }}
{{- end }}

{{- if has $part.name (list "frontend" "director" "ratingsvc") }}
deployment: {{ $values.deployment | quote }}
redis-wait: {{ $values.redis.wait }}
ratings-key-file: /etc/lineup/ratings-key/keys
{{- end }}
{{- if has $part.name (list "frontend" "director") }}
om-frontend: {{ include "lineup.openMatchAddress" (list $root "frontend") | quote }}
om-backend: {{ include "lineup.openMatchAddress" (list $root "backend") | quote }}
{{- /* The director has no flags for ratings, but `lineup doctor` runs in its pod. */}}
ratings: {{ $values.external.ratingsvc | default (printf "%s:50510" (include "lineup.host" (list $root "ratingsvc"))) | quote }}
{{- end }}
{{- if not (has $part.name (list "evaluator" "ratingsvc")) }}
om-query: {{ include "lineup.openMatchAddress" (list $root "query") | quote }}
{{- end }}
{{- if eq $part.name "director" }}
mmf: {{ $values.external.mmf | default (printf "%s:50502" (include "lineup.host" (list $root "mmf"))) | quote }}
archive-retention: {{ ($values.archive).retention | default "" | quote }}
{{- end }}
{{- if eq $part.name "frontend" }}
{{ include "lineup.frontendFlags" $root }}
{{- end }}

{{- if $values.tls.internalSecret }}
{{- $tls := empty $part.command | ternary "tls" "internal-tls" }}
{{ $tls }}-cert: /etc/lineup/internal-tls/tls.crt
{{ $tls }}-key: /etc/lineup/internal-tls/tls.key
{{ $tls }}-ca: /etc/lineup/internal-tls/ca.crt
{{- /* Open Match shows no certificate, and calls all the others. */}}
{{- if eq $part.name "ratingsvc" }}
internal-tls-require-client: {{ $values.tls.requireClient }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "lineup.frontendFlags" -}}
{{- $auth := .Values.auth -}}
cors-origin: {{ join "," .Values.api.corsOrigins | quote }}
insecure: {{ $auth.insecure }}
jwt-issuer: {{ $auth.jwtIssuer | quote }}
jwt-audience: {{ $auth.jwtAudience | quote }}
jwt-audience-claim: {{ $auth.jwtAudienceClaim | quote }}
jwt-player-claim: {{ $auth.jwtPlayerClaim | quote }}
jwt-require: {{ join "," $auth.jwtRequire | quote }}
jwt-absent: {{ join "," $auth.jwtAbsent | quote }}
{{- with $auth.jwks }}
jwks: {{ quote . }}
{{- end }}
{{- $flagOf := dict "backendKeys" "backend-key-file" "serverKeys" "server-key-file" "operatorKeys" "operator-key-file" "viewerKeys" "viewer-key-file" "jwtSecrets" "jwt-secret-file" "jwks" "jwks" }}
{{- range $kind, $entry := $auth.entries }}
{{- if and $auth.secret $entry }}
{{ get $flagOf $kind }}: /etc/lineup/auth/{{ $entry }}
{{- end }}
{{- end }}
{{- if .Values.tls.publicSecret }}
tls-cert: /etc/lineup/public-tls/tls.crt
tls-key: /etc/lineup/public-tls/tls.key
{{- end }}
{{- end -}}
