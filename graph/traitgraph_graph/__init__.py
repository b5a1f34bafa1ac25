"""The Neo4j store. The only package that imports the driver."""
