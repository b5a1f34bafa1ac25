// All that a draw needs of each message.
MATCH (e:TgEvaluation) WHERE true /* where */
RETURN e.id AS id, head([(a:TgAgent)-[:WROTE]->(e) | a.name]) AS agent
