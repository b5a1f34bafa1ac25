# A Neo4j server for a team, of the same version as the one that traitgraph starts by itself.
# Copy .env.example to .env, choose a password, then: docker compose up --detach --wait
services:
  neo4j:
    image: neo4j:2026.08.1-community
    restart: unless-stopped
    stop_grace_period: 1m
    ports:
      - "127.0.0.1:7687:7687" # Bolt
      - "127.0.0.1:7474:7474" # Neo4j Browser
    volumes:
      - data:/data
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?copy .env.example to .env and choose a password}"
      # The image reads a setting's name with "." written as "_", and "_" as "__".
      NEO4J_dbms_security_auth__enabled: "true"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_server_memory_pagecache_size: 1g
      # Left to itself a server reports usage to its maker and broadcasts for discovery.
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      # Left to itself Neo4j Browser's page contacts Sentry and Segment. Add any other address that you publish Bolt at.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; connect-src 'self' ws://127.0.0.1:7687 ws://localhost:7687; img-src 'self' data:;
        font-src 'self' data:; style-src 'self' 'unsafe-inline'; form-action 'self'; base-uri 'none';
        object-src 'none'; frame-ancestors 'none'
    healthcheck:
      # A query, since the ports open before the database is ready.
      test: ["CMD-SHELL", "NEO4J_USERNAME=neo4j NEO4J_PASSWORD=\"$${NEO4J_AUTH#neo4j/}\" cypher-shell 'RETURN 1'"]
      interval: 15s
      timeout: 15s
      retries: 5
      start_period: 2m

volumes:
  data:
