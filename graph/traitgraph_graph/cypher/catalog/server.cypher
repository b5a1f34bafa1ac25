// Which Neo4j this is, and how many messages it holds.
CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel'
RETURN versions[0] AS version, COUNT { (:TgEvaluation) } AS messages
