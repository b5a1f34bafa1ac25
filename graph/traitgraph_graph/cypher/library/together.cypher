// Indicators that occur in the same messages.
// `lift` is how many times more often than by chance. The order is by `low`, the cautious end of its 95% interval.
// $trait = overall  only pairs with one of this trait's
// $least = 2  the fewest messages a pair needs
// $top = 20  how many pairs
// No rows: no two indicators share enough messages. Imported scores come with no indicators.
WITH [t IN $measures WHERE t.kind = 'trait' | t] AS everyTrait, [t IN $traits | t.name] AS wanted
CALL (everyTrait) {
  MATCH (e:TgEvaluation) WHERE true /* where */ AND any(t IN everyTrait WHERE NOT e[t.fp] STARTS WITH 'imported.')
  RETURN count(*) AS judged
}
WITH judged, wanted, [t IN everyTrait | t.name] AS known
CALL (known) {
  MATCH (e:TgEvaluation)-[:DETECTED]->(i:TgIndicator) WHERE i.trait IN known AND true /* where */
  WITH i, collect(DISTINCT e) AS messages
  WITH {id: i.id, trait: i.trait, n: size(messages)} AS indicator, messages
  UNWIND messages AS e
  WITH e, collect(indicator) AS found
  UNWIND found AS a
  UNWIND [b IN found WHERE [a.id, a.trait] < [b.id, b.trait]] AS b
  RETURN a, b, count(*) AS n
}
WITH a, b, n, 1.0 * a.n * b.n / judged AS expected
WHERE n >= $least AND (a.trait IN wanted OR b.trait IN wanted)
// The square root of a count has a standard error of about a half.
RETURN a.id AS indicator, b.id AS other, n, n / expected AS lift, (sqrt(n) - 0.98) ^ 2 / expected AS low
ORDER BY low DESC, indicator, other LIMIT $top
