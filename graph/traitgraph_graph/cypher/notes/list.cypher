// The notes on all conversations or, with `$beside`, on that of one message.
MATCH (n:TgNote)-[:ABOUT]->(e:TgEvaluation) WHERE n.text IS NOT NULL
WITH n, e, head([(c:TgConversation)-[:HAS]->(e) | c]) AS c
WHERE $beside IS NULL OR e.id = $beside OR EXISTS { (c)-[:HAS]->(:TgEvaluation {id: $beside}) }
RETURN n.id AS id, e.id AS message, coalesce(c.key, e.id) AS conversation, n.text AS text, n.quote AS quote,
  n.position AS position, n.tool AS tool, n.whose AS whose, n.changed_outcome AS changed_outcome, n.by AS by,
  coalesce(n.grouped, false) AS grouped,
  COLLECT { MATCH (n)-[:SHOWS]->(m) WHERE m.dismissed IS NULL RETURN m.name ORDER BY m.name } AS modes,
  EXISTS { (n)-[:SHOWS]->() } AS has_mode
ORDER BY e.id, n.rank, n.id
