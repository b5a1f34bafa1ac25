// Oldest first.
MATCH (r:TgRun)-[:SUBMITTED]->(b:TgBatch)
RETURN b {.nonce, .id, .status, .size, .reserved, .tier, .created_at, run: r.id} AS batch,
  duration.inSeconds(b.created_at, datetime.realtime()).seconds AS age
ORDER BY b.created_at
