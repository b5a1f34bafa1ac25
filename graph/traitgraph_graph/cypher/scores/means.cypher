// Only scores on the scale that is asked for count. `$on_scale` has the digests of fingerprints that need no looking at.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH e, e.tg_fingerprints IN $on_scale AS on_scale
UNWIND $keys AS key
WITH key, CASE WHEN on_scale THEN e[key]
  WHEN on_scale(e, $by_key[key]) THEN e[key] END AS score
WHERE score IS NOT NULL
RETURN key, count(*) AS n, avg(score) AS mean
