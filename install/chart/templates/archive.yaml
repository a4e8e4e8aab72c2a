{{- $id := list . "archive" }}
{{- $archive := .Values.archive }}
{{- $source := include "lineup.archiveSource" . }}
{{- if or (eq $source "url") (and (eq $source "chart") (not $archive.passwordSecret)) }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "lineup.metadata" $id | nindent 2 }}
data:
  {{- if eq $source "url" }}
  url: {{ b64enc $archive.url | quote }}
  {{- else }}
  {{- $installed := lookup "v1" "Secret" .Release.Namespace (include "lineup.name" $id) }}
  password: {{ dig "data" "password" (randAlphaNum 40 | b64enc) $installed | quote }}
  {{- end }}
{{- end }}
{{- if eq $source "chart" }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "lineup.metadata" $id | nindent 2 }}
spec:
  selector:
    {{- include "lineup.selector" $id | nindent 4 }}
  ports:
    - {name: postgres, port: 5432, targetPort: postgres}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "lineup.metadata" $id | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ include "lineup.name" $id }}
  selector:
    matchLabels:
      {{- include "lineup.selector" $id | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "lineup.selector" $id | nindent 8 }}
    spec:
      {{- include "lineup.podSettings" (list . $archive 70) | nindent 6 }}
      terminationGracePeriodSeconds: 60
      containers:
        - name: archive
          image: {{ quote $archive.image }}
          imagePullPolicy: {{ .Values.imagePullPolicy }}
          command: [sh, -c, {{ .Files.Get "files/start-postgres.sh" | quote }}, start-postgres]
          {{- with $archive.extraArgs }}
          args:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          env:
            - {name: PGDATA, value: /var/lib/postgresql/data/archive}
            {{- /* These three also let psql and pg_dump run in the pod with no flags. */}}
            - {name: PGHOST, value: /var/lib/postgresql/data}
            - {name: PGUSER, value: postgres}
            - {name: PGDATABASE, value: lineup}
            - name: ARCHIVE_PASSWORD
              valueFrom:
                {{- include "lineup.archivePassword" . | nindent 16 }}
          ports:
            - {name: postgres, containerPort: 5432}
          {{- /* It has no liveness probe, since it does not listen during a recovery, however long that takes. */}}
          readinessProbe:
            exec: {command: [pg_isready]}
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            {{- toYaml ($archive.resources | default dict) | nindent 12 }}
          {{- include "lineup.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
  {{- /* The claim is not Helm's, so it survives an uninstall. Nothing here may change between versions of the chart. */}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $archive.storageClass | default .Values.redis.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ $archive.storage }}}
{{- end }}
