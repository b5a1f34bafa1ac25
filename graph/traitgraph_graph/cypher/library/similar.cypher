// Agents whose messages show the same indicators.
// `similarity` is the cosine of their indicator counts, from 0 to 1, and `n` counts their detections. With no agent
// named, the 100 with the most detections are compared with each other.
// $agent = null  only those like this agent
// $trait = overall  go by only this trait or dimension
// $least = 3  the fewest detections an agent needs
// $top = 20  how many pairs
// No rows: no two agents with enough detections share an indicator. Imported scores come with none.
MATCH (a:TgAgent)-[:WROTE]->(e:TgEvaluation)-[:DETECTED]->(i:TgIndicator)
WHERE i.trait IN [t IN $traits | t.name] AND true /* where */
WITH a, i, count(*) AS times
WITH a, collect({indicator: i, times: times}) AS pattern, sum(times) AS n, sqrt(sum(times ^ 2)) AS norm
WHERE n >= $least
WITH * ORDER BY n DESC, a.name LIMIT CASE WHEN $agent IS NULL THEN 100 ELSE 1000000 END
UNWIND pattern AS part
WITH part.indicator AS indicator, collect({name: a.name, n: n, weight: part.times / norm}) AS agents
UNWIND [one IN agents WHERE $agent IS NULL OR one.name = $agent] AS one
UNWIND [two IN agents WHERE two.name > one.name OR ($agent IS NOT NULL AND two.name < one.name)] AS two
RETURN one.name AS agent, one.n AS n, two.name AS other, two.n AS other_n, count(*) AS shared,
  sum(one.weight * two.weight) AS similarity
ORDER BY similarity DESC, agent, other LIMIT $top
