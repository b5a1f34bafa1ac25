// A message and those around it, each once. The bounds keep a page small when a conversation is very long.
MATCH (e:TgEvaluation {id: $id})
CALL (e) {
  MATCH (e)-[:FOLLOWS*0..100]->(m:TgEvaluation) RETURN DISTINCT m
  UNION
  MATCH (e)<-[:FOLLOWS*1..30]-(m:TgEvaluation) RETURN DISTINCT m
}
RETURN m.id AS id, m.prompt AS prompt, m.content AS content, coalesce(m.turns_before, 0) AS turns_before,
  [(m)-[:FOLLOWS]->(before) | before.id] AS follows, coalesce(m.followed, false) AS followed
