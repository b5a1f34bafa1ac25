// In the order in which each call can read the cached prompt of the one before.
MATCH (e:TgEvaluation) WHERE true /* where */
RETURN e.id AS id
ORDER BY e.conversation, head([(c:TgConversation)-[:HAS]->(e) | c.key]), coalesce(e.turns_before, 0), e.id
