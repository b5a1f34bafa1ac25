// What each judgment of some messages was made on, and which properties it has.
UNWIND $ids AS id
MATCH (:TgEvaluation {id: id})<-[:OF]-(j:TgJudgment)
RETURN id AS evaluation, j.id AS judgment, keys(j) AS names, j.text_hash AS text_hash, j.seen AS seen,
  j.wanted AS wanted
