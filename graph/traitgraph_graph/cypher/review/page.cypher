// One page of the messages that pass, and how many pass, in one scan. Those with nothing to sort by come last.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH e, $sign * CASE
  WHEN $measure IS NULL THEN e.created_at.epochMillis
  WHEN NOT on_scale(e, $measure) THEN null
  WHEN $places IS NULL THEN e[$measure.keys[0]]
  ELSE $places[e[$measure.keys[0]]] END AS place
ORDER BY place, e.id
WITH collect(e) AS found
RETURN size(found) AS total, [e IN found[$start..$start + $count] | e {
  .*, content: left(e.content, $length), prompt: left(e.prompt, $length), evidence: null, reference: null,
  agent: head([(a:TgAgent)-[:WROTE]->(e) | a.name])
}] AS page
