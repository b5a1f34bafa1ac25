// What was said about a redacted message gets the same stand-ins, and the hashes that the message has now.
UNWIND $rows AS row
MATCH (e:TgEvaluation {id: row.id})
CALL (e, row) {
  MATCH (e)<-[:OF]-(j:TgJudgment) WHERE row.judgments[j.id] IS NOT NULL
  SET j += row.judgments[j.id]
}
CALL (e, row) {
  MATCH (e)<-[p:PROMOTED]-(:TgRun) WHERE p.text_hash IS NOT NULL
  SET p.text_hash = coalesce(row.hashes[p.text_hash], p.text_hash),
    p.seen = [each IN p.seen | coalesce(row.hashes[each], each)]
}
CALL (e, row) {
  MATCH (e)-[d:DETECTED]->()
  SET d.quote = coalesce(head([pair IN row.quotes WHERE pair[0] = d.quote | pair[1]]), d.quote)
}
