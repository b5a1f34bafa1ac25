// Some messages, with every place in which their words or their hashes are repeated.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
RETURN e {.*, created_at: null, stored_at: null, seen_at: null} AS properties,
  [(e)<-[:OF]-(j:TgJudgment) | j {.*, created_at: null}] AS judgments,
  [(e)<-[p:PROMOTED]-(:TgRun) | [p.text_hash] + coalesce(p.seen, [])] AS promoted,
  [(e)-[d:DETECTED]->() | d.quote] AS quotes
