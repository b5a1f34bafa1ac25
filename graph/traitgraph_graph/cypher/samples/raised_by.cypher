// The messages whose rate a run raised, each with the rates that only undone runs gave it, and whether a run that
// started later has set its score on one of the judged traits, whose `run_` properties are the `$keys`.
MATCH (r:TgRun {id: $run})
WITH r, COLLECT { MATCH (later:TgRun) WHERE later.started_at > r.started_at RETURN later.id } AS later
MATCH (r)-[own:RAISED]->(e:TgEvaluation)
WITH e, own, later, [(by:TgRun)-[raised:RAISED]->(e) WHERE by.undone_by IS NULL | raised.rate] AS standing
RETURN e.id AS id, coalesce(e.conversation, e.id) AS conversation, e.sample_part AS part, own.rate AS rate,
  [(:TgRun)-[raised:RAISED]->(e) WHERE NOT raised.rate IN standing | raised.rate] AS undone,
  own.first_part AS first_part,
  [(:TgRun)-[raised:RAISED]->(e) WHERE NOT raised.rate IN standing | raised.first_part] AS undone_first_parts,
  any(key IN $keys WHERE e[key] IN later) AS is_scored_later
