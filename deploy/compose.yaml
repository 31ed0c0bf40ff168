# Fill in .env from compose.env.example, then, in this folder:
#   docker compose up --build --detach --scale worker=4
#   docker compose run --rm worker stats
# Elasticsearch is optional: the end of compose.env.example turns it on.
name: umlatlas

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?set it in .env}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?set it in .env}

x-umlatlas: &umlatlas
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    <<: *s3-keys
    AWS_ENDPOINT_URL: http://seaweedfs:8333
    UMLATLAS_DATABASE_URL: postgresql://umlatlas:${POSTGRES_PASSWORD:?set it in .env}@postgres/umlatlas
    UMLATLAS_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis/0
    UMLATLAS_FILES_URL: s3://umlatlas/files
    UMLATLAS_ELASTICSEARCH_URL: ${ELASTIC_PASSWORD:+http://elastic:${ELASTIC_PASSWORD}@elasticsearch:9200}
    GITHUB_TOKEN: ${GITHUB_TOKEN:-}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
    bucket: {condition: service_completed_successfully}
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 2m

services:
  worker:
    <<: *umlatlas
    command: [worker]

  scheduler:
    <<: *umlatlas
    command: [schedule, run]

  bucket:
    <<: *umlatlas
    entrypoint: [python, -c]
    command: ["import s3fs; s3 = s3fs.S3FileSystem(); s3.exists('umlatlas') or s3.mkdir('umlatlas')"]
    depends_on:
      seaweedfs: {condition: service_healthy}
    restart: "no"

  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: umlatlas
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql"]
    shm_size: 256mb
    healthcheck:
      # Over TCP, because the server that first fills the volume answers on the socket, and then stops.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=umlatlas]
      interval: 5s
      retries: 24
    restart: unless-stopped

  redis:
    image: redis:8
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      retries: 24
    restart: unless-stopped

  seaweedfs:
    image: chrislusf/seaweedfs:4.18
    # The master, volume server and filer ask for no key, so only S3 listens outside the container.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
    environment: *s3-keys
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["seaweedfs:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      retries: 24
    restart: unless-stopped
    stop_grace_period: 1m

  # Nothing depends on it, because a crawl goes on while it is down and the index catches up.
  elasticsearch:
    profiles: [elasticsearch]
    image: elasticsearch:8.19.21
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:-}
      ES_JAVA_OPTS: -Xms2g -Xmx2g
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    healthcheck:
      test: [CMD-SHELL, "curl -fs -u elastic:$$ELASTIC_PASSWORD http://127.0.0.1:9200/_cluster/health"]
      interval: 5s
      retries: 48
    restart: unless-stopped

volumes:
  elasticsearch:
  postgres:
  redis:
  seaweedfs:
