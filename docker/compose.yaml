# Kafka, the workers, Prometheus and Grafana on one machine. Every port is published on loopback only.
#
#   export STREAM_EDL_TOKEN=$(openssl rand -hex 24)
#   docker compose -f docker/compose.yaml up --build

name: stream-edl

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:29092,CONTROLLER://:29093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:29092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:29093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_OFFSETS_RETENTION_MINUTES: "2147483647"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"

  workers:
    build: {context: .., dockerfile: docker/Dockerfile}
    restart: unless-stopped
    # It waits for the broker by itself.
    depends_on: [kafka]
    command: [run, --broker, "kafka:29092", --workers, "${WORKERS:-1}", --token-file, /run/secrets/token]
    ports: ["127.0.0.1:8765:8765"]
    volumes: ["workers:/var/lib/stream-edl"]
    secrets: [token]
    init: true
    stop_grace_period: 60s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ../ops/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../ops/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    secrets: [token]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/token
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/stream-edl.json
    volumes:
      - ../ops/grafana/datasource.yml:/etc/grafana/provisioning/datasources/prometheus.yml:ro
      - ../ops/grafana/provider.yml:/etc/grafana/provisioning/dashboards/stream-edl.yml:ro
      - ../ops/grafana/dashboard.json:/etc/grafana/dashboards/stream-edl.json:ro
    secrets: [token]

secrets:
  token: {environment: STREAM_EDL_TOKEN}

volumes:
  kafka:
  workers:
  prometheus:
