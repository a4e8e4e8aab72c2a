# docs/deploying.md goes through these in the order of an install.

# Required. No image is published: build install/Dockerfile and push it.
image: ""
imagePullPolicy: IfNotPresent
imagePullSecrets: [] # names of Secrets

# The text of the config file: --set-file config=lineup.yaml. A change restarts nothing.
config: ""
# The rule sets that it names, by file name: --set-file 'ruleSets.ranked\.json=ranked.json'.
ruleSets: {}
# Or a ConfigMap of your own, with the file in its entry lineup.yaml and each rule set in another.
existingConfigMap: ""

# Secrets' entries that the director finds beside the config file, for its allocators and its push of events.
allocatorFiles: []
#  - {path: agones/tls.crt, secret: allocator-client.default, key: tls.crt}

# Keeps deployments that share a Redis or an Open Match apart. A new name starts with no ratings.
deployment: default
logLevel: info

# The release of Open Match's chart.
openMatch:
  namespace: open-match
  release: open-match
  # Each replaces the HOST:PORT that follows from those two.
  frontend: ""
  backend: ""
  query: ""

# The frontend needs a secret or a jwks.
auth:
  # A Secret of yours. Its entries are mounted as files, so an edit restarts nothing.
  secret: ""
  # The entries that it has. Each holds one key a line; "" is none of that kind.
  entries:
    backendKeys: backend-keys
    serverKeys: ""
    operatorKeys: ""
    viewerKeys: ""
    jwtSecrets: ""
    jwks: ""
  # The URL of the public keys that check players' tokens.
  jwks: ""
  # What a token must claim, as for the --jwt flags. "" is the flag's default.
  jwtIssuer: ""
  # One audience, or several separated by commas.
  jwtAudience: ""
  jwtAudienceClaim: ""
  jwtPlayerClaim: ""
  # Each is claim=value.
  jwtRequire: []
  # iss, aud or both, if the issuer leaves them out.
  jwtAbsent: []
  # A Secret whose entry `keys` has the keys between the frontend and the rating service. Without one the chart makes a key,
  # and keeps it over upgrades. Give one if you apply the output of `helm template`, or if external.ratingsvc wants a key.
  ratingsSecret: ""
  # With no secret and no jwks: lets anybody who reaches the frontend do everything.
  insecure: false

# The frontend's Service.
api:
  type: ClusterIP
  httpPort: 8080
  grpcPort: 9090
  annotations: {}
  corsOrigins: []
  # On GKE, lets streams through an Ingress or a Gateway run for a day, and has it probe /readyz.
  # Switch it off to give the Service a BackendConfig or policies of your own.
  googleLoadBalancer: true

tls:
  # A Secret with tls.crt and tls.key, for the frontend's two public ports.
  publicSecret: ""
  # A Secret with tls.crt, tls.key and ca.crt, for gRPC between the services and with Open Match.
  internalSecret: ""
  # The rating service then takes only callers with a certificate from that CA.
  requireClient: false

redis:
  # A Secret whose entry `url` is the URL of your own Redis. The chart then brings none.
  # Its other entries are files in /etc/lineup/redis, for the URL's tls_ca, tls_cert and tls_key.
  urlSecret: ""
  # With your own: acknowledge a result only once this many replicas have it.
  wait: 0

  # The rest is for the chart's Redis.
  image: redis:7.2-alpine
  # A Secret whose entry `password` has only letters and digits. Without one the chart makes a password, and
  # keeps it over upgrades. Give one if you apply the output of `helm template`, as Argo CD does.
  passwordSecret: ""
  appendfsync: everysec
  # The volume outlives the release. Kubernetes refuses a change to these two on an upgrade.
  storage: 8Gi
  storageClass: ""
  # maxmemory is half the limit, since rewriting the append-only file can take as much again.
  resources:
    requests: {cpu: 250m, memory: 2Gi}
    limits: {memory: 2Gi}
  extraArgs: []
  nodeSelector: {}
  tolerations: []
  affinity: {}

# The PostgreSQL that keeps finished matches.
archive:
  # true, false or auto. auto is true, except that an upgrade claims no first volume for a release with a Redis of your own.
  enabled: auto
  # A Secret whose entry `url` is the URL of your own PostgreSQL. The chart then brings none.
  # Its other entries are files in /etc/lineup/archive, for the URL's sslrootcert, sslcert and sslkey.
  urlSecret: ""
  # Or the URL itself, which the chart puts in a Secret.
  url: ""
  # How long matches and tickets are kept, such as 2160h for 90 days. "" is for ever.
  retention: ""

  # The rest is for the chart's PostgreSQL.
  # An Alpine image, whose postgres is user 70. Another major version cannot read the volume.
  image: postgres:17-alpine
  # A Secret whose entry `password` has no line end. Without one the chart makes a password, and
  # keeps it over upgrades. Give one if you apply the output of `helm template`, as Argo CD does.
  passwordSecret: ""
  # The volume outlives the release. Kubernetes refuses a change to these two on an upgrade.
  storage: 20Gi
  storageClass: "" # defaults to redis.storageClass
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 1Gi}
  extraArgs: [] # such as [-c, shared_buffers=256MB]
  nodeSelector: {}
  tolerations: []
  affinity: {}

networkPolicy:
  enabled: true
  # NetworkPolicy peers that may call the frontend. With none, anybody may.
  apiFrom: []
  # Peers that may reach the chart's PostgreSQL besides Lineup, such as analysts' tools.
  archiveFrom: []
  # Also closes Open Match's whole namespace to all but itself, this release and metrics.namespace.
  # Leave it off if other frontends or directors use that Open Match from outside its namespace.
  closeOpenMatch: false

metrics:
  # The namespace that may scrape, while network policies are on.
  namespace: ""
  # prometheus.io/* on the pods.
  annotations: true
  podMonitor:
    enabled: false
    interval: 30s
    labels: {}

# The HOST:PORT of what stands in for a service that is switched off.
external:
  mmf: ""
  ratingsvc: ""

# Every service takes the keys that the frontend shows. GOMEMLIMIT is 90% of the memory limit.
frontend:
  enabled: true
  replicas: 2
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 1Gi}
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 10, cpuPercent: 70}
  # Lets a drain take one pod at a time.
  disruptionBudget: true
  terminationGracePeriodSeconds: 30
  image: "" # replaces the one above
  extraArgs: []
  extraEnv: [] # as in a container; one of the chart's own names replaces it
  podLabels: {}
  podAnnotations: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}

director:
  enabled: true
  replicas: 2
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 1Gi}
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 4, cpuPercent: 70}
  disruptionBudget: true
  # It finishes its cycle first, which can take twice --function-budget and about 20 s more.
  terminationGracePeriodSeconds: 60

mmf:
  enabled: true
  replicas: 2
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 1Gi}
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 6, cpuPercent: 70}
  disruptionBudget: true
  terminationGracePeriodSeconds: 30

evaluator:
  enabled: true
  replicas: 2
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 4, cpuPercent: 70}
  disruptionBudget: true
  terminationGracePeriodSeconds: 30

ratingsvc:
  enabled: true
  replicas: 2
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 6, cpuPercent: 70}
  disruptionBudget: true
  terminationGracePeriodSeconds: 30

# Your own match functions, by name. Each needs an image that serves gRPC on port 50502, and takes a service's keys.
# Its replicas, resources, autoscaling, budget and grace default to mmf's.
functions: {}
#  ladder: {image: "registry.example.com/ladder:1"}
