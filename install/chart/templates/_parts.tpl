{{/*
The Deployments that are switched on, as a JSON list: the five services, then the studio's own functions.
Each has its name, its ports by name, and its values. A service also has its command.
*/}}
{{- define "lineup.parts" -}}
{{- $ports := dict
  "frontend" (dict "http" 8080 "grpc" 9090 "status" 51512)
  "director" (dict "status" 51511)
  "mmf" (dict "grpc" 50502 "status" 51502)
  "evaluator" (dict "grpc" 50508 "status" 51508)
  "ratingsvc" (dict "grpc" 50510 "status" 51510) -}}
{{- $parts := list -}}
{{- range $name, $own := $ports -}}
  {{- $values := get $.Values $name -}}
  {{- if $values.enabled -}}
    {{- $parts = append $parts (dict "name" $name "command" $name "ports" $own "values" $values) -}}
  {{- end -}}
{{- end -}}
{{- $defaults := pick .Values.mmf "replicas" "resources" "autoscaling" "disruptionBudget" "terminationGracePeriodSeconds" -}}
{{- range $name, $own := .Values.functions -}}
  {{- $values := mergeOverwrite (dict "enabled" true) (deepCopy $defaults) $own -}}
  {{- if $values.enabled -}}
    {{- $parts = append $parts (dict "name" (print "fn-" $name) "command" "" "ports" (dict "grpc" 50502) "values" $values) -}}
  {{- end -}}
{{- end -}}
{{- toJson $parts -}}
{{- end -}}

{{/* These three are empty for no. */}}
{{- define "lineup.needsStore" -}}
{{- if or .Values.frontend.enabled .Values.director.enabled .Values.ratingsvc.enabled }}yes{{ end -}}
{{- end -}}

{{- define "lineup.bringsRedis" -}}
{{- if not .Values.redis.urlSecret }}{{ include "lineup.needsStore" . }}{{ end -}}
{{- end -}}

{{/*
Where the archive is: "chart", "url", "urlSecret" or "none". It is empty if nothing was decided, and the services are then told nothing.
That is so under --reuse-values from a chart that had no archive, and in an upgrade that would claim a release's first volume:
the cluster may have none to give, and the backlog would fill Redis.
*/}}
{{- define "lineup.archiveSource" -}}
{{- $archive := .Values.archive | default dict -}}
{{- $enabled := toString $archive.enabled -}}
{{- if not (include "lineup.needsStore" .) -}}
{{- else if eq $enabled "false" -}}none
{{- else if $archive.urlSecret -}}urlSecret
{{- else if $archive.url -}}url
{{- else if eq $enabled "true" -}}chart
{{- else if ne $enabled "auto" -}}
{{- else if or .Release.IsInstall (include "lineup.bringsRedis" .) $archive.storageClass -}}chart
{{- else if lookup "apps/v1" "StatefulSet" .Release.Namespace (include "lineup.name" (list . "archive")) -}}chart
{{- end -}}
{{- end -}}

{{/* (list $ PART) */}}
{{- define "lineup.readsConfig" -}}
{{- $values := (first .).Values -}}
{{- if and (or $values.config $values.existingConfigMap) (ne (last .).name "evaluator") }}yes{{ end -}}
{{- end -}}

{{/* (list RESOURCES SHARE): that share of the memory limit in bytes, or nothing if there is no limit. */}}
{{- define "lineup.shareOfMemory" -}}
{{- $share := last . -}}
{{- with dig "limits" "memory" "" (first . | default dict) -}}
{{- $units := dict "M" 1e6 "G" 1e9 "T" 1e12 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 -}}
{{- mulf (regexFind "^[0-9.]+" .) (get $units (regexFind "[A-Za-z]+$" .)) $share | int64 -}}
{{- end -}}
{{- end -}}

{{/* (list $ KIND): whether to make an object of a kind that only GKE has. */}}
{{- define "lineup.onGoogle" -}}
{{- $root := first . -}}
{{- if and $root.Values.frontend.enabled $root.Values.api.googleLoadBalancer ($root.Capabilities.APIVersions.Has (last .)) }}true{{ end -}}
{{- end -}}
