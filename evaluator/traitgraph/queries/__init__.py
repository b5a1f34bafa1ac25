"""Ready-made queries, and the user's own Cypher."""
