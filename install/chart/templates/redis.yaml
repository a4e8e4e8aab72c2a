{{- if include "lineup.bringsRedis" . }}
{{- $id := list . "redis" }}
{{- $redis := .Values.redis }}
{{- if not $redis.passwordSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "lineup.metadata" $id | nindent 2 }}
data:
  {{- $installed := lookup "v1" "Secret" .Release.Namespace (include "lineup.name" $id) }}
  password: {{ dig "data" "password" (randAlphaNum 40 | b64enc) $installed | quote }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "lineup.metadata" $id | nindent 2 }}
spec:
  selector:
    {{- include "lineup.selector" $id | nindent 4 }}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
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
      {{- include "lineup.podSettings" (list . $redis 999) | nindent 6 }}
      terminationGracePeriodSeconds: 60
      containers:
        - name: redis
          image: {{ quote $redis.image }}
          imagePullPolicy: {{ .Values.imagePullPolicy }}
          command: [redis-server]
          args:
            {{- $args := list "--port" "6379" "--dir" "/data" "--requirepass" "$(REDISCLI_AUTH)" "--save" "" }}
            {{- $args = concat $args (list "--appendonly" "yes" "--appendfsync" $redis.appendfsync "--maxmemory-policy" "noeviction") }}
            {{- with include "lineup.shareOfMemory" (list $redis.resources 0.5) }}
            {{- $args = concat $args (list "--maxmemory" .) }}
            {{- end }}
            {{- range concat $args ($redis.extraArgs | default list) }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                {{- include "lineup.redisPassword" . | nindent 16 }}
          ports:
            - {name: redis, containerPort: 6379}
          {{- /* It listens while it loads its file, however long that takes, and answers PING only afterwards. */}}
          livenessProbe:
            tcpSocket: {port: redis}
            failureThreshold: 6
          readinessProbe:
            exec: {command: [redis-cli, -e, ping]}
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            {{- toYaml ($redis.resources | default dict) | nindent 12 }}
          {{- include "lineup.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /data}
  {{- /* The claim is not Helm's, so it survives an uninstall. Nothing here may change between versions of the chart. */}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $redis.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ $redis.storage }}}
{{- end }}
