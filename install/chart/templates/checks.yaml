{{- /* What the schema cannot say clearly. All faults are reported at once, and nothing is rendered. */}}
{{- $v := .Values }}
{{- $faults := list }}

{{- range include "lineup.parts" . | fromJsonArray }}
  {{- if not (or .values.image $v.image) }}
    {{- $faults = append $faults "image is empty. None is published: build install/Dockerfile, push it, and give its name." }}
  {{- end }}
  {{- if and .values.autoscaling.enabled (gt .values.autoscaling.minReplicas .values.autoscaling.maxReplicas) }}
    {{- $faults = append $faults (printf "autoscaling.minReplicas of %s is above its maxReplicas." .name) }}
  {{- end }}
{{- end }}

{{- if and $v.config $v.existingConfigMap }}
  {{- $faults = append $faults "Give config or existingConfigMap, not both." }}
{{- else if and (include "lineup.needsStore" .) (not (or $v.config $v.existingConfigMap)) }}
  {{- $faults = append $faults "There are no playlists. Give --set-file config=lineup.yaml, or existingConfigMap." }}
{{- else if and $v.config (not (contains "playlists" $v.config)) }}
  {{- $faults = append $faults "config has no playlists. It is the text of a UTF-8 file, and not its name: use --set-file config=lineup.yaml." }}
{{- end }}
{{- if and $v.ruleSets $v.existingConfigMap }}
  {{- $faults = append $faults "ruleSets goes with config. With existingConfigMap, put each rule set in that ConfigMap." }}
{{- end }}
{{- range $name, $text := $v.ruleSets }}
  {{- if not (kindIs "string" $text) }}
    {{- $faults = append $faults (printf "ruleSets.%s is not a file's text. Escape the dot in its name: --set-file 'ruleSets.ranked\\.json=ranked.json'." $name) }}
  {{- else if not (contains "teams" $text) }}
    {{- $faults = append $faults (printf "ruleSets has no teams in %s. It is the text of a UTF-8 file, and not its name: use --set-file." $name) }}
  {{- end }}
{{- end }}

{{- if $v.frontend.enabled }}
  {{- $guarded := or $v.auth.jwks (and $v.auth.secret (values $v.auth.entries | compact)) }}
  {{- if and $v.auth.insecure (or $v.auth.secret $v.auth.jwks) }}
    {{- $faults = append $faults "auth.insecure is for a frontend with no credentials. Remove it, or auth.secret and auth.jwks." }}
  {{- else if not (or $guarded $v.auth.insecure) }}
    {{- $faults = append $faults "The frontend has no authentication. Give auth.secret with at least one of auth.entries, or auth.jwks." }}
  {{- end }}
  {{- if and $v.auth.insecure (ne $v.api.type "ClusterIP") }}
    {{- $faults = append $faults "auth.insecure needs api.type ClusterIP: it would let anybody outside the cluster do everything." }}
  {{- end }}
  {{- if and $v.auth.jwks $v.auth.entries.jwks }}
    {{- $faults = append $faults "Give auth.jwks or auth.entries.jwks, not both." }}
  {{- end }}
  {{- if not (or $v.ratingsvc.enabled $v.external.ratingsvc) }}
    {{- $faults = append $faults "The frontend needs a rating service. Switch ratingsvc on, or give external.ratingsvc." }}
  {{- end }}
{{- end }}
{{- if and $v.director.enabled (not (or $v.mmf.enabled $v.external.mmf)) }}
  {{- $faults = append $faults "The director needs a function for the playlists that name none. Switch mmf on, or give external.mmf." }}
{{- end }}

{{- if and $v.tls.requireClient (not $v.tls.internalSecret) }}
  {{- $faults = append $faults "tls.requireClient needs tls.internalSecret." }}
{{- end }}
{{- if and $v.redis.wait (include "lineup.bringsRedis" .) }}
  {{- $faults = append $faults "redis.wait needs redis.urlSecret: the chart's Redis has no replica, so every result would fail." }}
{{- end }}
{{- if and ($v.archive).url ($v.archive).urlSecret }}
  {{- $faults = append $faults "Give archive.url or archive.urlSecret, not both." }}
{{- end }}
{{- /* The schema's refusal would quote the password. */}}
{{- if and ($v.archive).url (not (regexMatch "^postgres(ql)?://" $v.archive.url)) }}
  {{- $faults = append $faults "archive.url must begin with postgres://." }}
{{- end }}
{{- if and (eq (include "lineup.archiveSource" .) "chart") (not (and $v.archive.image $v.archive.storage)) }}
  {{- $faults = append $faults "archive.image or archive.storage is empty. --reuse-values leaves out a new chart's defaults: use --reset-then-reuse-values." }}
{{- end }}
{{- if and $v.networkPolicy.enabled $v.metrics.podMonitor.enabled (not $v.metrics.namespace) }}
  {{- $faults = append $faults "metrics.podMonitor needs metrics.namespace, or the network policies would keep Prometheus out." }}
{{- end }}
{{- if and $v.networkPolicy.closeOpenMatch (eq $v.openMatch.namespace .Release.Namespace) }}
  {{- $faults = append $faults "networkPolicy.closeOpenMatch needs Open Match in a namespace of its own." }}
{{- end }}

{{- with uniq $faults }}
  {{- fail (printf "\n- %s" (join "\n- " .)) }}
{{- end }}
