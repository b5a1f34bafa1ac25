// The replies to a key that their agent has answered again in a later ingest. A conversation that went on is no rerun.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH e, head([(a:TgAgent)-[:WROTE]->(e) | a.name]) AS agent WHERE $agents IS NULL OR agent IN $agents
WITH agent, collect(e) AS written, count(DISTINCT coalesce(e.seen_at, e.stored_at, 0)) AS ingests WHERE ingests > 1
UNWIND written AS e
WITH agent, e, key_of(e) AS key WHERE key IS NOT NULL
WITH agent, key, CASE WHEN $same_prompt AND e.case IS NULL THEN e.prompt END AS prompt, collect(e) AS replies,
  max(coalesce(e.seen_at, e.stored_at)) AS latest
UNWIND [each IN replies WHERE coalesce(coalesce(each.seen_at, each.stored_at) < latest, latest IS NOT NULL)] AS e
WITH agent, e, latest WHERE NOT EXISTS { (e)<-[:FOLLOWS*]-(later) WHERE coalesce(later.seen_at, later.stored_at) >= latest }
RETURN agent, collect(e.id) AS ids
