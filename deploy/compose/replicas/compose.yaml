# Two replicas on PostgreSQL, behind one address. Build the image and run ./make-secrets.sh first.
x-replica: &replica
  image: natgrad
  pull_policy: never  # The image is in no public registry.
  command:
    - serve
    - --listen=0.0.0.0:7070
    - --http=0.0.0.0:7071
    # Add each other name under which HTTP is reached.
    - --http-host=balancer
    - --token-file=/run/secrets/tokens
    - --log-format=json
    # Long enough for the balancer to notice.
    - --drain-delay=3s
  environment:
    NATGRAD_POSTGRES: postgresql://natgrad@postgres/natgrad
    PGPASSWORD: ${POSTGRES_PASSWORD:?run make-secrets.sh first}
  secrets: [tokens]
  depends_on:
    postgres:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 1m
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  replica-1: *replica
  replica-2: *replica

  balancer:
    image: haproxy:2.8
    ports:
      - "${NATGRAD_BIND:-127.0.0.1}:7070:7070"
      - "${NATGRAD_BIND:-127.0.0.1}:7071:7071"
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: natgrad
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make-secrets.sh first}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which is off while the image is still making the database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=natgrad]
      interval: 2s
      retries: 60
    shm_size: 256m
    restart: unless-stopped
    stop_grace_period: 1m

secrets:
  tokens:
    file: ./secrets/tokens

volumes:
  database:
