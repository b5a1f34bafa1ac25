// A judgment loses the words that could repeat a text that was replaced.
CALL () {
  UNWIND $rows AS row
  MATCH (:TgEvaluation {id: row.evaluation})<-[:OF]-(j:TgJudgment {id: row.judgment})
  SET j += row.properties
}
UNWIND $ids AS id
MATCH (:TgEvaluation {id: id})-[d:DETECTED]->()
DELETE d
