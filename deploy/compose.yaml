# From the checkout's root, with the settings in ./.env:
#   docker compose -f deploy/compose.yaml up -d --build
name: deckhand

services:
  deckhand:
    build:
      context: ..
      # Each is taken from the environment, when it is set there.
      args: [GO_IMAGE, RUNTIME_IMAGE, GOPROXY, EXTRA_CA, VERSION]
    env_file: ../.env
    # These win over .env, whose values would name paths on the host.
    environment:
      DOCKER_HOST: unix:///var/run/docker.sock
      DECKHAND_DATA_DIR: /data
    volumes:
      # Sandboxes are this container's siblings. The socket is as good as root on the host.
      - /var/run/docker.sock:/var/run/docker.sock
      - data:/data
    # For a model server on the host, which Docker on Linux does not name by itself.
    extra_hosts:
      - host.docker.internal:host-gateway
    # For /metrics and /healthz, with DECKHAND_METRICS_LISTEN=:9464 in .env:
    # ports: ["127.0.0.1:9464:9464"]
    restart: unless-stopped
    # Deckhand finishes or parks its work, and exits, within 20 s of SIGTERM.
    stop_grace_period: 25s

volumes:
  data:
