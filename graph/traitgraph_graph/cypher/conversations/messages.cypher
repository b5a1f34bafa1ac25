// All the messages of one message's conversation. A lone row is a conversation of one.
MATCH (given:TgEvaluation {id: $id})
OPTIONAL MATCH (c:TgConversation)-[:HAS]->(given)
UNWIND CASE WHEN c IS NULL THEN [given] ELSE [(c)-[:HAS]->(e) | e] END AS e
RETURN coalesce(c.id, e.id) AS conversation, coalesce(c.key, e.id) AS key, coalesce(c.case, e.case) AS case,
  CASE WHEN $in_full THEN e {.*, created_at: null, stored_at: null, seen_at: null, evidence: null, reference: null}
    ELSE e {.id, .prompt, .content, .turns_before, .followed} END AS properties,
  head([(a:TgAgent)-[:WROTE]->(e) | a.name]) AS agent, [(e)-[:FOLLOWS]->(before) | before.id] AS follows
ORDER BY coalesce(e.turns_before, 0), e.id
