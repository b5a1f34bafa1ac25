// Only scores on the scale that is asked for count. `$on_scale` has the digests of fingerprints that need no looking at.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH e, e.tg_fingerprints IN $on_scale AS on_scale, e.sample_part AS part
UNWIND $keys AS key
WITH key, part, CASE WHEN on_scale THEN e[key]
  WHEN on_scale(e, $by_key[key]) THEN e[key] END AS score
WHERE score IS NOT NULL
WITH key, part, count(*) AS n, sum(score) AS total
WITH key, n, total, weight_of(part, $by_key[key]) AS weight
RETURN key, sum(n) AS n, sum(total * weight) / sum(n * weight) AS mean
