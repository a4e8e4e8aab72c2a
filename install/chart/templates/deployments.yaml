{{- range $part := include "lineup.parts" . | fromJsonArray }}
{{- $id := list $ .name }}
{{- $volumes := include "lineup.volumes" (list $ $part) | fromYaml }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "lineup.metadata" $id | nindent 2 }}
spec:
  {{- if not .values.autoscaling.enabled }}
  replicas: {{ .values.replicas }}
  {{- end }}
  {{- if .ports.grpc }}
  {{- /* A gRPC client looks a name up at most every 30 s. A quicker rollout could replace every address that it knows. */}}
  minReadySeconds: 35
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels:
      {{- include "lineup.selector" $id | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "lineup.selector" $id | fromYaml) (.values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- $annotations := .values.podAnnotations | default dict }}
      {{- if and $.Values.metrics.annotations .ports.status }}
      {{- $annotations = merge $annotations (dict "prometheus.io/scrape" "true" "prometheus.io/port" (toString .ports.status) "prometheus.io/path" "/metrics") }}
      {{- end }}
      {{- /* A pod reads its variables only as it starts. */}}
      {{- if and (eq (include "lineup.archiveSource" $) "url") (has .name (list "frontend" "director" "ratingsvc")) }}
      {{- $annotations = merge $annotations (dict "checksum/archive" (sha256sum $.Values.archive.url | trunc 8)) }}
      {{- end }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "lineup.podSettings" (list $ .values 65532) | nindent 6 }}
      terminationGracePeriodSeconds: {{ .values.terminationGracePeriodSeconds }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "lineup.selector" $id | nindent 14 }}
      containers:
        - name: {{ .name }}
          image: {{ .values.image | default $.Values.image | quote }}
          imagePullPolicy: {{ $.Values.imagePullPolicy }}
          {{- with concat (compact (list .command)) (.values.extraArgs | default list) }}
          args:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          env:
            {{- include "lineup.env" (list $ $part) | nindent 12 }}
          ports:
            {{- range $name, $port := .ports }}
            - {name: {{ $name }}, containerPort: {{ $port }}}
            {{- end }}
          {{- include "lineup.probes" $part | nindent 10 }}
          {{- if and .ports.grpc (semverCompare ">=1.30.0-0" $.Capabilities.KubeVersion.Version) }}
          {{- /* It serves on until the cluster has stopped sending callers to it. */}}
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          {{- end }}
          resources:
            {{- toYaml (.values.resources | default dict) | nindent 12 }}
          {{- include "lineup.containerSecurity" $ | nindent 10 }}
      {{- with $volumes }}
          volumeMounts:
            {{- range $name, $_ := . }}
            - {name: {{ $name }}, mountPath: /etc/lineup/{{ $name }}, readOnly: true}
            {{- end }}
      volumes:
        {{- range $name, $source := . }}
        - name: {{ $name }}
          {{- toYaml $source | nindent 10 }}
        {{- end }}
      {{- end }}
{{- end }}
