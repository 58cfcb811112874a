# SOURCE=/srv/src docker compose --file docker/compose.yaml up --detach
name: refscope

services:
  refscope:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: refscope
    restart: unless-stopped
    ports:
      # This machine only, until a configuration file sets up a sign-in.
      - "127.0.0.1:8080:8080"
    volumes:
      - "${SOURCE:?name a directory in which each child is a project}:/src:ro"
      - data:/data
      # A directory that holds refscope.toml and its secrets:
      # - /etc/refscope:/etc/refscope:ro
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    stop_grace_period: 30s

volumes:
  data:
