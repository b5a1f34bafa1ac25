// For the last messages of some conversations: their size, their tools, and each message's scores on some traits.
UNWIND $ids AS id
MATCH (last:TgEvaluation {id: id})
OPTIONAL MATCH (c:TgConversation)-[:HAS]->(last)
WITH id, CASE WHEN c IS NULL THEN [last] ELSE [(c)-[:HAS]->(e) | e] END AS messages,
  COLLECT { MATCH (c)-[called:CALLED]->(t) RETURN [t.name, called.calls, called.failures] ORDER BY t.name } AS tools
RETURN id, size(messages) AS messages, tools,
  [key IN $keys | [e IN messages WHERE toFloatOrNull(e[key]) = e[key] | e[key]]] AS scores
