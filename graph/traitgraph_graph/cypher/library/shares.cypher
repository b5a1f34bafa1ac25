// How often each choice was made, for traits that have choices.
// `share` is of the messages that the trait applies to, and `low` to `high` is its 95% interval (Wilson's),
// which is wider where the messages of one case tend to get the same choice.
// $trait = overall  only this trait or dimension
// No rows: no selected message has a score on a trait with choices.
UNWIND range(0, size($choices) - 1) AS at
CALL (at) {
  MATCH (e:TgEvaluation) WHERE true /* where */ AND on_scale(e, $choices[at]) AND e[$choices[at].key] IS NOT NULL
  WITH e[$choices[at].key] AS made, cluster_of(e) AS cluster, e.sample_part AS part
  UNWIND $choices[at].choices AS choice
  WITH choice, cluster, part, CASE made WHEN choice THEN 1 ELSE 0 END AS score
  mean_by_case(choice, $choices[at])
  // How many independent messages would say as much: at most all, and at worst one for each case.
  WITH *, CASE WHEN cases = n OR cases = 1 OR unweighted IN [0, n] THEN cases * worth / n
    WHEN 3.8416 * mean * (1 - mean) < worth * scatter ^ 2 THEN 3.8416 * mean * (1 - mean) / scatter ^ 2 ELSE worth
    END AS worth
  RETURN choice, unweighted AS n, mean AS share, (worth * mean + 1.9208) / (worth + 3.8416) AS middle,
    1.96 * sqrt(worth * mean * (1 - mean) + 0.9604) / (worth + 3.8416) AS margin
}
RETURN $choices[at].name AS trait, choice, n, share, round(middle - margin, 10) AS low, round(middle + margin, 10) AS high
ORDER BY at, n DESC, choice
