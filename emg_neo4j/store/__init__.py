"""The only code that talks to Neo4j. Every query is a file in cypher/."""
