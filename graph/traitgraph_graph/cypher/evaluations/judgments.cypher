// Judgments in full, found through their evaluation: they need no index of their own.
UNWIND $wanted AS wanted
MATCH (:TgEvaluation {id: wanted.evaluation})<-[:OF]-(j:TgJudgment {id: wanted.judgment})
RETURN j {.*, created_at: null} AS judgment
