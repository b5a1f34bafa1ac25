// Lock first: derived values are computed from this read, and a concurrent run must wait for them.
// It is one row, as the driver takes longer over each row than over its contents.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
SET e._lock = true REMOVE e._lock
RETURN collect({
  properties: e {.*, content: null, prompt: null, evidence: null, reference: null, created_at: null, stored_at: null,
    seen_at: null},
  promotions: COUNT { (e)<-[:PROMOTED]-() },
  judgments: [(e)<-[:OF]-(j) | j.id]
}) AS locked
