"""The only caller of Cypher. The modules here are the records that `reading` and `writing` share."""
