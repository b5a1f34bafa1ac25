// Whether a run asked for a score that it never got.
MATCH (r:TgRun {id: $id})
RETURN EXISTS {
  MATCH (r)-[:MADE]->(j:TgJudgment)-[:OF]->(e) WHERE j.cause IS NOT NULL
    AND any(trait IN j.wanted WHERE NOT EXISTS { MATCH (e)<-[p:PROMOTED]-(r) WHERE trait IN p.traits })
} AS found
