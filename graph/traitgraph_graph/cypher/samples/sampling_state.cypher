// What decides whether a message is left out of the share that is judged. `$keys` are the judged traits' fingerprints.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id}) WHERE NOT $only_unwatched OR e.watch IS NULL
RETURN collect([
  id, coalesce(e.conversation, id), e.sample_part, size([key IN $keys WHERE e[key] IS NOT NULL]),
  e.sample_part IS NULL AND any(key IN keys(e) WHERE key STARTS WITH 'fp_')
]) AS rows
