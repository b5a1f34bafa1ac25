// When an ingest last had a message of each of these agents. An empty name stands for no agent.
MATCH (e:TgEvaluation) WHERE e.stored_at IS NOT NULL OR e.seen_at IS NOT NULL
WITH coalesce(head([(a:TgAgent)-[:WROTE]->(e) | a.name]), '') AS agent, max(coalesce(e.seen_at, e.stored_at)) AS latest
WHERE agent IN $agents
RETURN agent, latest
