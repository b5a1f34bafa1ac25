// One message, with all that was ever said about it.
MATCH (e:TgEvaluation {id: $id})
RETURN properties(e) AS properties,
  head([(a:TgAgent)-[:WROTE]->(e) | a.name]) AS agent,
  [(e)<-[p:PROMOTED]-(r:TgRun) | p {.*, run: r.id}] AS promotions,
  COLLECT { MATCH (e)<-[:OF]-(j:TgJudgment) RETURN properties(j) ORDER BY j.created_at } AS judgments,
  [(e)-[d:DETECTED]->(i:TgIndicator) | {trait: i.trait, indicator: i.id, quote: d.quote, confidence: d.confidence}]
    AS detections
