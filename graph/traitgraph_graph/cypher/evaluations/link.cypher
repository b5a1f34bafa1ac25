// After all messages are in, as an export may hold a message before the one that it follows.
// It returns the messages that did not know yet that they are followed.
UNWIND $links AS link
MATCH (e:TgEvaluation {id: link[0]}), (before:TgEvaluation {id: link[1]})
MERGE (e)-[:FOLLOWS]->(before) ON CREATE SET e:TgUnsettled
WITH DISTINCT before WHERE before.followed IS NULL
RETURN before.id AS id
