// The turns under one name, or under all, each with what the message at its point scored.
MATCH (r:TgReplay)-[:REPLAYS]->(e:TgEvaluation) WHERE $name IS NULL OR r.name = $name
RETURN r {.*, picked_at: null} AS node, e.id AS message, coalesce(cluster_of(e), e.id) AS cluster,
  [key IN keys(e) WHERE key STARTS WITH 'trait_' OR key STARTS WITH 'fp_' | [key, e[key]]] AS stored
ORDER BY e.id, r.position, r.attempt, r.side
