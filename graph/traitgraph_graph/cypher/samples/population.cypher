// All that a draw needs of each message. They travel a thousand to a row: the driver takes far longer over short rows.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH collect([e.id, head([(a:TgAgent)-[:WROTE]->(e) | a.name]), cell_of(e)]) AS messages
UNWIND range(0, size(messages) - 1, 1000) AS first
RETURN messages[first..first + 1000] AS messages
