# BioKlust for a lab. Put the settings in .env first: see docs/hosting.md.
x-bioklust: &bioklust
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    BIOKLUST_HOSTED: "1"
    BIOKLUST_SECRET_KEY: ${BIOKLUST_SECRET_KEY:?set it in .env, as docs/hosting.md shows}
    BIOKLUST_ALLOWED_HOSTS: ${BIOKLUST_ALLOWED_HOSTS:?set it in .env, as docs/hosting.md shows}
    DATABASE_URL: postgres://bioklust:${POSTGRES_PASSWORD:?set it in .env, as docs/hosting.md shows}@postgres/bioklust
    REDIS_URL: redis://redis:6379/0
    EMAIL_URL: ${EMAIL_URL:?set it in .env, as docs/hosting.md shows}
    BIOKLUST_ALIVE_FILE: /tmp/worker-alive
    GUNICORN_CMD_ARGS: --bind 0.0.0.0:8000
    WEB_CONCURRENCY: ${WEB_CONCURRENCY:-2}
  volumes:
    - data:/data
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-worker: &worker
  <<: *bioklust
  cpu_shares: 128  # pages come first
  healthcheck:
    test: find /tmp/worker-alive -mmin -1 | grep -q .
    start_period: 1m

services:
  migrate:
    <<: *bioklust
    command: python manage.py migrate --no-input
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *bioklust
    command: gunicorn bioklust.site.wsgi --preload --threads 8 --timeout 120
    ports:
      - ${BIOKLUST_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test: python -c "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"
      start_period: 1m

  worker-small:
    <<: *worker
    command: celery -A bioklust.site worker --queues small --without-gossip --without-mingle --without-heartbeat

  worker-large:
    <<: *worker
    command: celery -A bioklust.site worker --queues large --without-gossip --without-mingle --without-heartbeat

  beat:
    <<: *bioklust
    command: celery -A bioklust.site beat

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: bioklust
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, as docs/hosting.md shows}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username bioklust
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    # It keeps nothing: the database knows every job.
    command: redis-server --save "" --appendonly no
    healthcheck:
      test: redis-cli ping
      interval: 5s

  # Catches all email and shows it at http://localhost:8025, reset links included. For trials only.
  mailpit:
    image: axllent/mailpit
    profiles: [trial]
    ports:
      - 127.0.0.1:8025:8025

volumes:
  data:
  database:
