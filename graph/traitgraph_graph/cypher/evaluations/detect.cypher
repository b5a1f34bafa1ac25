// Grouped by indicator, so that each is looked up once.
UNWIND $indicators AS indicator
MATCH (i:TgIndicator {trait: indicator.trait, id: indicator.id})
UNWIND indicator.found AS found
MATCH (e:TgEvaluation {id: found.evaluation})
CREATE (e)-[:DETECTED {quote: found.quote, confidence: found.confidence}]->(i)
