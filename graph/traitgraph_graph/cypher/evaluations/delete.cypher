// Judgments, notes and detections hold quotes, so they go too; so does an agent that is left with no message.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
SET e._lock = true
WITH e, [(a:TgAgent)-[:WROTE]->(e) | a] AS agents, [(j:TgJudgment|TgNote)-[:OF|ABOUT]->(e) | j] AS judgments
FOREACH (j IN judgments | DETACH DELETE j)
DETACH DELETE e
WITH count(*) AS deleted, collect(DISTINCT head(agents)) AS agents
FOREACH (a IN [a IN agents WHERE NOT EXISTS { (a)--() }] | DELETE a)
RETURN deleted
