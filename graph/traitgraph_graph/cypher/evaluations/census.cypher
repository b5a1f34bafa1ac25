// One scan that groups by fingerprints: enough to know all that is stale. Reading one digest of them is several times
// quicker than reading each, and then one message speaks for its group, unless a run has changed it meanwhile.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH e, CASE WHEN $quick THEN e.tg_fingerprints END AS digest
WITH digest, e.followed AS followed, e.unsampled AS unsampled, e.sample_part AS part, count(*) AS messages, min(e) AS first,
  CASE WHEN digest IS NULL THEN [[key IN $keys | e[key]], [key IN $scores | e[key] IS NULL], e.has_context] END AS own
OPTIONAL MATCH (one:TgEvaluation {id: first.id})
WITH *, coalesce(own, [[key IN $keys | one[key]], [key IN $scores | one[key] IS NULL], one.has_context]) AS state
RETURN digest, state[0] AS fingerprints, state[1] AS empty, state[2] AS has_context, followed, unsampled, part, messages,
  digest IS NULL OR digest = coalesce(one.tg_fingerprints, 'gone') AS steady
