# Lineup's five services beside Open Match's core, on one machine. It needs Compose 2.23.1 or later.
#
#   export LINEUP_BACKEND_KEY=$(openssl rand -hex 32)
#   docker compose -f install/compose.yaml up --build
name: lineup

x-lineup: &lineup
  build: {context: .., dockerfile: install/Dockerfile}
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  # A folder, because a mounted file would miss an editor's save by renaming. Rule sets go in it too.
  volumes: ["${CONFIG_DIR:-./examples}:/etc/lineup:ro"]
  depends_on:
    redis: {condition: service_healthy}

x-flags: &flags
  LINEUP_CONFIG: /etc/lineup/${CONFIG_FILE:-default.yaml}
  LINEUP_REDIS: redis://redis:6379
  LINEUP_OM_FRONTEND: om-frontend:50504
  LINEUP_OM_BACKEND: om-backend:50505
  LINEUP_OM_QUERY: om-query:50503

# Whoever has the backend key may set ratings anyway.
x-ratings: &ratings
  LINEUP_RATINGS: ratingsvc:50510
  LINEUP_RATINGS_KEY: ${LINEUP_BACKEND_KEY:?set it to the output of openssl rand -hex 32}

# The password is set at each start, so it follows the key.
x-archive: &archive
  LINEUP_ARCHIVE: postgres://lineup@archive:5432/lineup?sslmode=disable
  PGPASSWORD: ${LINEUP_BACKEND_KEY:?set it to the output of openssl rand -hex 32}

x-open-match: &open-match
  restart: unless-stopped
  configs:
    - {source: om-default, target: /app/config/default/matchmaker_config_default.yaml}
    - {source: om-override, target: /app/config/override/matchmaker_config_override.yaml}
  depends_on: [om-redis]

services:
  frontend:
    <<: *lineup
    command: [frontend]
    environment:
      <<: [*flags, *ratings, *archive]
      LINEUP_HTTP: ":8080"
      LINEUP_GRPC: ":9090"
      LINEUP_METRICS: ":51512"
      LINEUP_BACKEND_KEY: ${LINEUP_BACKEND_KEY:?set it to the output of openssl rand -hex 32}
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:9090:9090"]

  director:
    <<: *lineup
    command: [director]
    environment:
      <<: [*flags, *archive]
      LINEUP_ARCHIVE_RETENTION: ${LINEUP_ARCHIVE_RETENTION:-}
      LINEUP_HTTP: ":51511"
      LINEUP_MMF: mmf:50502
    stop_grace_period: 60s

  mmf:
    <<: *lineup
    command: [mmf]
    environment:
      <<: *flags
      LINEUP_GRPC: ":50502"
      LINEUP_HTTP: ":51502"

  evaluator:
    <<: *lineup
    command: [evaluator]
    environment:
      LINEUP_GRPC: ":50508"
      LINEUP_HTTP: ":51508"

  ratingsvc:
    <<: *lineup
    command: [ratingsvc]
    environment:
      <<: [*flags, *ratings, *archive]
      LINEUP_GRPC: ":50510"
      LINEUP_HTTP: ":51510"

  # Lineup's store. It has the ratings, so it persists.
  redis:
    image: redis:7.2-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --save, "", --maxmemory-policy, noeviction]
    volumes: ["ratings:/data"]
    healthcheck: {test: [CMD, redis-cli, -e, ping], interval: 2s, retries: 60}

  # Finished matches. Nothing waits for it to start. Query it with `docker compose exec archive psql`.
  archive:
    image: postgres:17-alpine
    restart: unless-stopped
    user: postgres
    read_only: true
    cap_drop: [ALL]
    entrypoint: [sh, /start-postgres.sh]
    environment:
      PGDATA: /var/lib/postgresql/data/archive
      PGHOST: /var/lib/postgresql/data
      PGUSER: postgres
      PGDATABASE: lineup
      ARCHIVE_PASSWORD: ${LINEUP_BACKEND_KEY:?set it to the output of openssl rand -hex 32}
    volumes: ["./chart/files/start-postgres.sh:/start-postgres.sh:ro", "archive:/var/lib/postgresql/data"]
    healthcheck: {test: [CMD, pg_isready], interval: 2s, retries: 60}

  om-frontend:
    <<: *open-match
    image: gcr.io/open-match-public-images/openmatch-frontend:1.8.1

  om-backend:
    <<: *open-match
    image: gcr.io/open-match-public-images/openmatch-backend:1.8.1

  om-query:
    <<: *open-match
    image: gcr.io/open-match-public-images/openmatch-query:1.8.1

  om-synchronizer:
    <<: *open-match
    image: gcr.io/open-match-public-images/openmatch-synchronizer:1.8.1

  # Open Match's pool. Lineup refills it, so it need not persist.
  om-redis:
    image: redis:7.2-alpine
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  ratings:
  archive:

configs:
  om-default:
    content: |
      logging: {level: warning, format: text, rpc: false}
      backoff: {initialInterval: 100ms, maxInterval: 500ms, multiplier: 1.5, randFactor: 0.5, maxElapsedTime: 3s}
      telemetry: {reportingPeriod: 1m, traceSamplingFraction: 0}
      api:
        frontend: {hostname: om-frontend, grpcport: 50504, httpport: 51504}
        backend: {hostname: om-backend, grpcport: 50505, httpport: 51505}
        query: {hostname: om-query, grpcport: 50503, httpport: 51503}
        synchronizer: {hostname: om-synchronizer, grpcport: 50506, httpport: 51506}
        evaluator: {hostname: evaluator, grpcport: 50508}
      redis:
        hostname: om-redis
        port: 6379
        pool: {maxIdle: 200, maxActive: 0, idleTimeout: 0, healthCheckTimeout: 300ms}
  om-override:
    content: |
      registrationInterval: 250ms
      proposalCollectionInterval: 20s
      pendingReleaseTimeout: 1m
      assignedDeleteTimeout: 10m
      backfillLockTimeout: 1m
      queryPageSize: 10000
