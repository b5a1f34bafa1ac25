// One page of the conversations that have a message which passes, and how many do. A lone row is a conversation of one.
// They are sorted by the mean of their messages. Those with nothing to sort by come last, in the order of their cases.
MATCH (e:TgEvaluation) WHERE true /* where */
WITH DISTINCT coalesce(head([(c:TgConversation)-[:HAS]->(e) | c]), e) AS whole
UNWIND CASE WHEN whole:TgConversation THEN [(whole)-[:HAS]->(e) | e] ELSE [whole] END AS e
WITH whole, min(e.created_at.epochMillis) AS started, avg(CASE
  WHEN $measure IS NULL OR NOT on_scale(e, $measure) THEN null
  WHEN $places IS NULL THEN e[$measure.keys[0]]
  ELSE $places[e[$measure.keys[0]]] END) AS mean
WITH whole ORDER BY $sign * CASE WHEN $measure IS NULL THEN started ELSE mean END,
  toIntegerOrNull(whole.case), whole.case, coalesce(whole.key, whole.id)
WITH collect(whole) AS found
RETURN size(found) AS total, COLLECT {
  UNWIND found[$start..$start + $count] AS whole
  WITH whole, COLLECT {
    MATCH (whole)-[:HAS*0..1]->(e:TgEvaluation) RETURN e ORDER BY coalesce(e.turns_before, 0), e.id
  } AS messages
  WITH whole, messages, head(messages) AS first, COLLECT {
    UNWIND messages AS e
    MATCH (e)<-[:ABOUT]-(n:TgNote) WHERE n.text IS NOT NULL
    RETURN [(n)-[:SHOWS]->(m) WHERE m.dismissed IS NULL | m.name]
  } AS notes
  RETURN {
    id: first.id, case: whole.case, created_at: first.created_at, notes: notes,
    opening: left(coalesce(first.prompt, first.content), $length),
    agent: head([(a:TgAgent)-[:WROTE]->(first) | a.name]),
    tools: COLLECT { MATCH (whole)-[called:CALLED]->(t) RETURN [t.name, called.calls, called.failures] ORDER BY t.name },
    scores: [e IN messages | [key IN $keys | e[key]]],
    last: head([e IN [last(messages)] | e {.*, content: null, prompt: null, evidence: null, reference: null}])
  }
} AS page
