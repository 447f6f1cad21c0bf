# A Neo4j for those who would rather run a container than the local server. See docs/server.md.
services:
  neo4j:
    image: neo4j:5.26.30-community
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of at least 8 characters}"
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 2g
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      # Without this, Neo4j Browser loads third-party scripts.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:;
        connect-src 'self' ws://localhost:7687 ws://127.0.0.1:7687; frame-ancestors 'none'
      # A 2026 image broadcasts to the local network unless these two are set as well.
      # NEO4J_server_fleet__discovery_enabled: "false"
      # NEO4J_dbms_fleet__manager_enabled: "false"
    volumes:
      - data:/data

volumes:
  data:
