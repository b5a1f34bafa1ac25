// Two agents' scores, with those of one pair next to each other, so that the client holds few pairs at a time.
// Replies travel a thousand to a row: the driver takes far longer over many short rows.
// `$on_scale` has the digests of fingerprints that need no looking at. An answer is false for not applicable,
// and true for what a sample has left out, which is no gap either.
UNWIND $agents AS name
MATCH (:TgAgent {name: name})-[:WROTE]->(e:TgEvaluation) WHERE true /* where */
WITH e, name, e.id AS id, key_of(e) AS key,
  CASE WHEN e.tg_fingerprints IN $on_scale THEN [each IN $keys | coalesce(e[each], false)]
    ELSE [t IN $traits | CASE WHEN on_scale(e, t) AND NOT e[t.fp] ENDS WITH '.outdated'
      THEN coalesce(e[t.keys[0]], false) WHEN e.unsampled AND e[t.fp] IS NULL THEN true END] END AS answers
WITH id, key, [id, name, key, CASE $cluster WHEN 'case' THEN cluster_of(e) ELSE toString(e[$cluster]) END,
  CASE WHEN size(e.prompt) > 200 THEN left(e.prompt, 100) + size(e.prompt) + right(e.prompt, 100) ELSE e.prompt END,
  e.followed, answers] AS reply ORDER BY key, id
WITH collect(reply) AS replies
UNWIND range(0, size(replies) - 1, 1000) AS first
RETURN replies[first..first + 1000] AS replies
