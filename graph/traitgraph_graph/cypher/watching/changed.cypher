// A watch's messages whose scores a run may have changed since its last writing back.
MATCH (r:TgRun) WHERE r.ended_at IS NULL OR r.ended_at.epochMillis / 1000.0 >= $since
MATCH (r)-[:PROMOTED]->(e:TgEvaluation) WHERE e.watch = $source
RETURN DISTINCT e.id AS id
