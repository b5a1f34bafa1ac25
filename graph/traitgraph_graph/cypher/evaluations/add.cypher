// `_new` tells which nodes this statement created, when another client is adding the same ones.
UNWIND $rows AS row
MERGE (e:TgEvaluation {id: row.id})
ON CREATE SET e:Evaluation, e += row.properties, e.created_at = datetime(row.created_at), e.stored_at = $now,
  e._new = true
WITH e, row WHERE e._new
REMOVE e._new
FOREACH (once IN CASE WHEN row.in_conversation THEN [1] END | SET e:TgUnsettled)
FOREACH (name IN CASE WHEN row.agent IS NULL THEN [] ELSE [row.agent] END |
  MERGE (a:TgAgent {name: name}) ON CREATE SET a:Agent
  CREATE (a)-[:WROTE]->(e))
RETURN count(e) AS new
