// What decides whether a message is left out of the share that is judged. `$keys` are the judged traits' fingerprints.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
RETURN collect([
  id, coalesce(e.conversation, id), e.unsampled IS NOT NULL, e.sample_rate,
  size($keys) > 0 AND all(key IN $keys WHERE e[key] IS NOT NULL)
]) AS rows
