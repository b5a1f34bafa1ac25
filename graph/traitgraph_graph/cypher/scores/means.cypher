// Only scores on the scale that is asked for count. `$on_scale` has the digests of fingerprints that need no looking at.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH e, e.tg_fingerprints IN $on_scale AS on_scale, weight_of(e) AS weight
UNWIND $keys AS key
WITH key, weight, CASE WHEN on_scale THEN e[key]
  WHEN on_scale(e, $by_key[key]) THEN e[key] END AS score
WHERE score IS NOT NULL
WITH key, weight, count(*) AS n, sum(score) AS total
WITH key, n, total, CASE WHEN $by_key[key].sampled THEN weight ELSE 1.0 END AS weight
RETURN key, sum(n) AS n, sum(total * weight) / sum(n * weight) AS mean
