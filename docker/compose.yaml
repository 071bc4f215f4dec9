# Four nodes, the service and PostgreSQL on one host. docs/deployment.md says how to start it.
name: coseal

x-coseal: &coseal
  image: coseal:0.1.0
  build:
    context: ../signer/target/coseal-release/coseal-0.1.0
    dockerfile: ../../../../docker/Dockerfile
  user: ${COSEAL_USER:?set it to the uid and gid that own COSEAL_HOME}
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 40s

services:
  node-1:
    <<: *coseal
    command: [node, run, --dir, /coseal/nodes/1]
    networks: [nodes]
    volumes:
      - ${COSEAL_HOME:?set it to the folder of cluster init}/nodes/1:/coseal/nodes/1
      - ${COSEAL_HOME}/secrets/node-1.key:/coseal/secrets/node-1.key:ro
  node-2:
    <<: *coseal
    command: [node, run, --dir, /coseal/nodes/2]
    networks: [nodes]
    volumes:
      - ${COSEAL_HOME}/nodes/2:/coseal/nodes/2
      - ${COSEAL_HOME}/secrets/node-2.key:/coseal/secrets/node-2.key:ro
  node-3:
    <<: *coseal
    command: [node, run, --dir, /coseal/nodes/3]
    networks: [nodes]
    volumes:
      - ${COSEAL_HOME}/nodes/3:/coseal/nodes/3
      - ${COSEAL_HOME}/secrets/node-3.key:/coseal/secrets/node-3.key:ro
  node-4:
    <<: *coseal
    command: [node, run, --dir, /coseal/nodes/4]
    networks: [nodes]
    volumes:
      - ${COSEAL_HOME}/nodes/4:/coseal/nodes/4
      - ${COSEAL_HOME}/secrets/node-4.key:/coseal/secrets/node-4.key:ro
  service:
    <<: *coseal
    command: [service, run, --dir, /coseal/service]
    networks: [nodes, records, outside]
    ports: ["127.0.0.1:8443:8443", "127.0.0.1:8080:8080"]
    volumes:
      - ${COSEAL_HOME}/service:/coseal/service
      - ${COSEAL_HOME}/profiles.json:/coseal/profiles.json:ro
      - ${COSEAL_HOME}/secrets/service.key:/coseal/secrets/service.key:ro
    depends_on:
      postgres: {condition: service_healthy}
  postgres:
    image: postgres:17
    restart: unless-stopped
    networks: [records]
    environment:
      POSTGRES_USER: coseal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to the password given to cluster init}
    volumes: ["records:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, coseal]
      interval: 2s
      retries: 30

networks:
  nodes: {internal: true}
  records: {internal: true}
  outside: {}

volumes:
  records: {}
