// All that the audit's checks need of a message; the text itself stays on the server.
// Intent describes the message and not a score, so any judgment of its present text may supply it.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
RETURN size(e.content) AS length,
  [key IN $keys | e[key]] AS values,
  [(e)-[:DETECTED]->(i:TgIndicator) WHERE i.trait IN $traits | [i.trait, i.id]] AS detections,
  head(COLLECT {
    MATCH (e)<-[:OF]-(j:TgJudgment) WHERE j.text_hash = e.text_hash AND j.intent_purpose IS NOT NULL
    RETURN {purpose: j.intent_purpose, persona: j.intent_persona} AS intent
    ORDER BY j.purpose = 'score' DESC, j.created_at DESC LIMIT 1
  }) AS intent,
  [(e)<-[:OF]-(j:TgJudgment) WHERE j.rubric = $rubric AND j.judge = $judge AND j.copy_of IS NULL
    | j {.outcome, .cause, .dropped_quotes}] AS calls
