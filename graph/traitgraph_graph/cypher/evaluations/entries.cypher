// Evaluations with enough of their history to decide what must be asked and what can be reused.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
RETURN e {.*, created_at: null, stored_at: null, seen_at: null} AS properties,
  [(e)<-[p:PROMOTED]-(r:TgRun) | p {.*, run: r.id}] AS promotions,
  [(e)<-[:OF]-(j:TgJudgment) | j {
    .id, .run, .purpose, .outcome, .rubric, .judge, .tier, .reason, .wanted, .fingerprints, .scored,
    .prompt_hash, .text_hash, .seen, .assessment, .cause, asked_model: coalesce(j.asked_model, j.model),
    at: j.created_at.epochSeconds + j.created_at.nanosecond / 1e9
  }] AS judgments,
  [(e)<-[a:ASKS]-(:TgBatch) | a.fingerprints] AS awaited
