// Newest first. There is one run for each command that did something, so they are few.
MATCH (r:TgRun)
RETURN r {.*, batches: COUNT { (r)-[:SUBMITTED]->(b:TgBatch) WHERE b.status <> 'collected' }} AS run
ORDER BY r.started_at DESC
