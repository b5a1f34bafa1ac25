// One scan that groups by fingerprints: enough to know all that is stale. Reading one digest of them is several times
// quicker than reading each, and then one message speaks for its group, unless a run has changed it meanwhile.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH e, CASE WHEN $quick THEN e.tg_fingerprints END AS digest
WITH digest, CASE WHEN digest IS NULL THEN [key IN $keys | e[key]] END AS own, count(*) AS messages, min(e.id) AS id
OPTIONAL MATCH (one:TgEvaluation {id: id})
RETURN coalesce(own, [key IN $keys | one[key]]) AS fingerprints, messages,
  digest IS NULL OR digest = coalesce(one.tg_fingerprints, 'gone') AS steady
