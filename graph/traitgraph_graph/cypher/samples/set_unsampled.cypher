UNWIND $marks AS mark
MATCH (e:TgEvaluation {id: mark[0]})
SET e += mark[1]
