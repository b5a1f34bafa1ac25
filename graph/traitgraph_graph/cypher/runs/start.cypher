// A run that is resumed keeps its id and its totals.
MERGE (r:TgRun {id: $id})
ON CREATE SET r:Run, r += $properties, r.started_at = datetime.realtime(), r.calls = 0, r.changed = 0,
  r.cost_usd = 0.0, r.input_tokens = 0, r.output_tokens = 0, r.cache_read_tokens = 0, r.cache_write_tokens = 0
SET r.status = 'running', r.undone_by = null, r.host = coalesce($properties.host, r.host)
WITH r
MATCH (v:TgRubricVersion) WHERE v.id IN $versions
MERGE (r)-[:USED]->(v)
