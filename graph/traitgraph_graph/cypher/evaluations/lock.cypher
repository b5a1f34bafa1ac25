// Lock first: derived values are computed from this read, and a concurrent run must wait for them.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
SET e._lock = true REMOVE e._lock
RETURN e {.*, content: null, prompt: null, evidence: null, reference: null, created_at: null} AS properties,
  COUNT { (e)<-[:PROMOTED]-() } AS promotions,
  [(e)<-[:OF]-(j) | j.id] AS judgments
