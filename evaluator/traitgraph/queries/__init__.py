"""Reading the store back: ready-made queries, the user's own Cypher, one message in full, and exports."""
