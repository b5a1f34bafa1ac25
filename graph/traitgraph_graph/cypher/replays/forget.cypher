// A replayed turn, and what a judge said of it, may repeat any text of its conversation.
UNWIND $ids AS id
MATCH (:TgEvaluation {id: id})<-[:REPLAYS]-(r:TgReplay)
CALL (r) {
  UNWIND r.judged_as AS hash
  MATCH (j:TgJudgment {sent_hash: hash, purpose: 'replay'})
  DETACH DELETE j
}
DETACH DELETE r
