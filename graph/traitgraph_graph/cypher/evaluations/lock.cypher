// Lock first: derived values are computed from this read, and a concurrent run must wait for them.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
SET e._lock = true REMOVE e._lock
RETURN e {.*, content: null, prompt: null, evidence: null, reference: null, created_at: null} AS properties,
  [(e)<-[p:PROMOTED]-(r) | CASE WHEN p.fingerprints[0] STARTS WITH 'imported.' THEN '' ELSE r.id END] AS promoted_by,
  [(e)<-[:OF]-(j) | j.id] AS judgments
