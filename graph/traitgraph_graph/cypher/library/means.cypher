// The mean of each dimension and trait.
// A message with no score, or with one on another scale, is left out: `scored` says how many count.
MATCH (e:TgEvaluation) WHERE true /* where */
// Where the digest of a message's fingerprints is known to be on today's scales, they need no looking at.
WITH e, e.tg_fingerprints IN $on_scale AS on_scale, e.followed AS followed
UNWIND range(0, size($measure_keys) - 1) AS at
WITH at, CASE WHEN on_scale OR on_scale(e, $measures[at])
  THEN e[$measure_keys[at]] END AS score, followed
WITH at, count(*) AS messages, count(followed) AS not_last, count(score) AS n, avg(score) AS mean, stDev(score) AS deviation
WITH *, $measures[at] AS m, messages - CASE $measures[at].unit WHEN 'message' THEN 0 ELSE not_last END AS asked
WITH *, CASE WHEN n > 1 THEN coalesce($t95[n - 1], 1.96) * deviation / sqrt(n) END AS margin,
  // A few equal scores have no variance, and must not pass for certainty.
  CASE WHEN n > 1 THEN m.step * (1 - 0.05 ^ (1.0 / n)) END AS least
RETURN m.name AS name, m.kind AS kind, m.better AS better, n + ' of ' + asked AS scored, mean,
  CASE WHEN margin > least THEN margin ELSE least END AS margin
ORDER BY at
