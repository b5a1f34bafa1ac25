// The mean of each dimension and trait.
// A message with no score, or with one on another scale, is left out: `scored` says how many count.
MATCH (e:TgEvaluation) WHERE true /* where */
// Where the digest of a message's fingerprints is known to be on today's scales, they need no looking at.
WITH e, e.tg_fingerprints IN $on_scale AS on_scale, cluster_of(e) AS cluster, split_of(e) AS split,
  // To look for a property that is not there takes long.
  CASE WHEN $weights <> {} THEN e.sample_part END AS part,
  CASE WHEN e.followed IS NULL THEN range(0, size($measures) - 1) ELSE $of_messages END AS places
UNWIND places AS at
WITH split, at, cluster, part,
  CASE WHEN on_scale OR on_scale(e, $measures[at]) THEN e[$measure_keys[at]] END AS score
mean_by_case(split, at, $measures[at])
RETURN split, scale.name AS name, scale.kind AS kind, scale.better AS better, n + ' of ' + asked AS scored, mean, margin
ORDER BY split, at
