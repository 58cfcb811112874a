# A whole cluster on one host. Name your projects in docker/cluster/refscope.toml, and keep the secrets outside the checkout:
#   (umask 077; for name in POSTGRES_PASSWORD OBJECTS_SECRET_KEY; do echo "$name=$(openssl rand -hex 24)"; done >~/refscope.env)
#   docker compose --file docker/compose.cluster.yaml --env-file ~/refscope.env up --detach --wait
# CONFIG may name another directory that holds refscope.toml. User 1111 must be able to read it.
name: refscope-cluster

x-objects-credentials: &objects-credentials
  AWS_ACCESS_KEY_ID: refscope
  AWS_SECRET_ACCESS_KEY: "${OBJECTS_SECRET_KEY:?choose a secret key for the object store}"
  AWS_REGION: us-east-1

x-postgres-password: &postgres-password
  POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:?choose a password for PostgreSQL}"

x-config: &config "${CONFIG:-./cluster}:/etc/refscope:ro"

x-node: &node
  build:
    context: ..
    dockerfile: docker/Dockerfile
  restart: unless-stopped
  environment:
    <<: [*objects-credentials, *postgres-password]
  depends_on:
    postgres: { condition: service_healthy }
    opensearch: { condition: service_healthy }
    objects: { condition: service_healthy }
  networks: [default, storage]
  read_only: true
  tmpfs:
    - /tmp
  cap_drop:
    - ALL
  security_opt:
    - no-new-privileges:true
  stop_grace_period: 30s

# The image's own health check asks a web node.
x-web: &web
  <<: *node
  command: [serve, --config, /etc/refscope/refscope.toml, --data, /data, --listen, "0.0.0.0:8080"]

services:
  web-1:
    <<: *web
    # This machine only, until the configuration sets up a sign-in. A proxy can send any request to either node.
    ports: ["127.0.0.1:8080:8080"]
    volumes: [*config, "web-1-cache:/data"]

  web-2:
    <<: *web
    ports: ["127.0.0.1:8081:8080"]
    volumes: [*config, "web-2-cache:/data"]

  worker:
    <<: *node
    command: [work, --config, /etc/refscope/refscope.toml, --data, /data]
    volumes: [*config, "worker-cache:/data"]
    # A worker listens on no port.
    healthcheck:
      disable: true

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      <<: *postgres-password
      POSTGRES_USER: refscope
      POSTGRES_DB: refscope
    networks: [storage]
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256m
    healthcheck:
      # Over TCP, since the server that makes the database at the first start listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, refscope]
      interval: 10s
      start_period: 1m

  opensearch:
    image: opensearchproject/opensearch:3.5.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      OPENSEARCH_JAVA_OPTS: -Xms2g -Xmx2g
      # It asks for no password, so it must stay on the internal network.
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
    networks: [storage]
    volumes: ["opensearch:/usr/share/opensearch/data"]
    ulimits:
      nofile: 65536
    healthcheck:
      test: [CMD, curl, --silent, --fail, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"]
      interval: 10s
      start_period: 3m

  objects:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only the S3 gateway checks credentials, so the other parts stay on the container's loopback.
    command: [server, -ip=127.0.0.1, -master.telemetry=false, -s3, -s3.ip.bind=0.0.0.0, -s3.port.iceberg=0]
    environment: *objects-credentials
    networks: [storage]
    volumes: ["objects:/data"]
    stop_grace_period: 30s
    healthcheck:
      # It also makes the bucket, the first time.
      test:
        - CMD-SHELL
        - |
          bucket() {
            curl --silent --fail --aws-sigv4 "aws:amz:$$AWS_REGION:s3" --user "$$AWS_ACCESS_KEY_ID:$$AWS_SECRET_ACCESS_KEY" \
              --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "$$@" http://127.0.0.1:8333/refscope
          }
          bucket --head || bucket --request PUT || exit 1
      interval: 10s
      start_period: 1m

networks:
  storage:
    internal: true

volumes:
  postgres:
  opensearch:
  objects:
  web-1-cache:
  web-2-cache:
  worker-cache:
