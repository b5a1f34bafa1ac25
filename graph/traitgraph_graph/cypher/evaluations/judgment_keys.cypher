// Which properties each judgment of some messages has.
UNWIND $ids AS id
MATCH (:TgEvaluation {id: id})<-[:OF]-(j:TgJudgment)
RETURN id AS evaluation, j.id AS judgment, keys(j) AS names
