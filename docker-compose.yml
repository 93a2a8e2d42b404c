# A Temporal server on PostgreSQL with its Web UI and, in the profile `worker`, a Temporal worker for one project.
# Neither the server nor the Web UI has a login, so every port is bound to loopback. See docs/machines.md.
name: wave

x-job: &job
  image: temporalio/admin-tools:${TEMPORAL_VERSION:-1.31.2}
  entrypoint: [/bin/sh]
  volumes: [./docker:/wave:ro]

services:
  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:-temporal}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP: the server that runs during the first set-up answers on the socket, and then restarts.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]
      interval: 3s
      retries: 40

  schema:
    <<: *job
    command: [/wave/prepare-schema.sh]
    environment:
      SQL_PASSWORD: *password
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:${TEMPORAL_VERSION:-1.31.2}
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /wave/dynamic-config.yml
    volumes: [./docker:/wave:ro]
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 3s
      retries: 40
    depends_on:
      schema: { condition: service_completed_successfully }

  namespace:
    <<: *job
    command: [/wave/prepare-namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    depends_on:
      temporal: { condition: service_healthy }

  ui:
    image: temporalio/ui:${TEMPORAL_UI_VERSION:-2.52.1}
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]
    depends_on:
      namespace: { condition: service_completed_successfully }

  worker:
    profiles: [worker]
    build:
      context: .
      args:
        AGENTS: ${WAVE_AGENTS:-}
    restart: unless-stopped
    # Agents run detached, so something must reap them.
    init: true
    # The sandbox makes namespaces and mounts /proc, which Docker's defaults forbid.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    env_file:
      - { path: worker.env, required: false }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      WAVE_METRICS_ADDRESS: 0.0.0.0:9464
    # The clone, the worktrees, the runs and the host's id, on which open waves depend.
    volumes: [worker-home:/home/node]
    ports: ["127.0.0.1:9464:9464"]
    depends_on:
      namespace: { condition: service_completed_successfully }

volumes:
  database:
  worker-home:
