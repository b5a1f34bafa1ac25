// Lock first: derived values are computed from this read, and a concurrent run must wait for them.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
SET e._lock = true REMOVE e._lock
RETURN e {.*, content: null, prompt: null, evidence: null, created_at: null} AS properties,
  [(e)<-[p:PROMOTED]-(r:TgRun) | p {.*, run: r.id}] AS promotions,
  [(e)<-[:OF]-(j:TgJudgment) | j.id] AS judgments
