// After all messages are in, as an export may hold a message before the one that it follows.
UNWIND $links AS link
MATCH (e:TgEvaluation {id: link[0]}), (before:TgEvaluation {id: link[1]})
MERGE (e)-[:FOLLOWS]->(before)
