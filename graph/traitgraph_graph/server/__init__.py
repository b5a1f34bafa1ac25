"""The private Neo4j server."""
