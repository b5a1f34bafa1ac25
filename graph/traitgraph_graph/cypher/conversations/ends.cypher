// The last messages of some branches, each with what a judge has said of where it went wrong, oldest first.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
RETURN id, e.content AS content, e.prompt AS prompt, e.evidence AS evidence, COLLECT {
  MATCH (e)<-[:OF]-(j:TgJudgment {purpose: 'location', outcome: 'scored'})
  WITH j, j.wanted[0] AS trait
  WHERE e['fp_' + trait] = j.fingerprints[0] AND e['trait_' + trait] = j['trait_' + trait]
  RETURN {judgment: j.id, trait: trait, position: j.turn, quote: j.note, why: j['why_' + trait], seen: j.seen,
    is_linked: EXISTS { (e)-[:WENT_WRONG_AT {judgment: j.id}]->() }}
  ORDER BY j.created_at
} AS locations
