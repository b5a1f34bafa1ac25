// Agents in order of how often they get one choice of a trait.
// `share` is of the agent's `n` messages that the trait applies to. The order is by the cautious end of its 95%
// interval (Wilson's), `low` to `high`, so one message does not win.
// $trait  a trait that has choices
// $choice  one of them
// $first = most|least  which end comes first
// $top = 20  how many agents
// No rows: the trait has no such choice, or no selected message has both an agent and this score.
UNWIND [t IN $choices WHERE $choice IN t.choices][..1] AS t
MATCH (a:TgAgent)-[:WROTE]->(e:TgEvaluation) WHERE true /* where */ AND on_scale(e, t) AND e[t.key] IS NOT NULL
WITH a, e[t.key] = $choice AS is_chosen, weight_of(e.sample_part, t) AS weight
WITH a.name AS agent, count(*) AS n, sum(CASE WHEN is_chosen THEN weight ELSE 0.0 END) / sum(weight) AS share,
  sum(weight) ^ 2 / sum(weight ^ 2) AS worth
WITH *, (worth * share + 1.9208) / (worth + 3.8416) AS middle,
  1.96 * sqrt(worth * share * (1 - share) + 0.9604) / (worth + 3.8416) AS margin
RETURN agent, n, share, round(middle - margin, 10) AS low, round(middle + margin, 10) AS high
ORDER BY CASE $first WHEN 'most' THEN -low ELSE high END, agent LIMIT $top
