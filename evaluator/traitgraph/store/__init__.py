"""The only caller of Cypher: one typed function for each statement."""
