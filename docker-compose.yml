# Sightline on PostgreSQL and Redis, behind your TLS proxy. docs/deployment.md shows how to write
# the .env file that this needs; any variable in docs/configuration.md may go there too.
name: sightline

x-sightline: &sightline
  build: .
  env_file: .env
  environment:
    SIGHTLINE_URL: ${SIGHTLINE_URL:?set it in .env to the https address that staff will open}
    SIGHTLINE_SECRET_KEY: ${SIGHTLINE_SECRET_KEY:?set it in .env}
    DATABASE_URL: postgres://sightline:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/sightline
    CELERY_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
  volumes:
    - data:/data
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 30s
  logging: {driver: local}

x-patience: &patience
  interval: 30s
  timeout: 20s
  retries: 3
  start_period: 60s

services:
  web:
    <<: *sightline
    command: [sightline, web, --web-processes, "2"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      <<: *patience
      test: [CMD, sightline, alive, web]

  worker:
    <<: *sightline
    command: [sightline, worker]
    healthcheck:
      <<: *patience
      test: [CMD, sightline, alive, worker]

  sweeper:
    <<: *sightline
    command: [sightline, sweeper]
    healthcheck:
      <<: *patience
      test: [CMD, sightline, alive, sweeper]

  postgres:
    image: postgres:15
    user: postgres
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - ./scripts/database.sql:/docker-entrypoint-initdb.d/sightline.sql:ro
      - database:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sightline]
      interval: 5s
      retries: 24
    restart: unless-stopped

  # It holds only wake-up calls, so it keeps nothing on disk.
  redis:
    image: redis:7.2
    user: redis
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  data:
  database:
