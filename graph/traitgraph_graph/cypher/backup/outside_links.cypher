// How many relationships join one of traitgraph's nodes to someone else's.
MATCH (a)-[r]->(b)
WHERE any(label IN labels(a) WHERE label =~ $own_label) <> any(label IN labels(b) WHERE label =~ $own_label)
RETURN count(r) AS links
