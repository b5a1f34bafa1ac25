UNWIND $marks AS mark
MATCH (e:TgEvaluation {id: mark[0]})
SET e.unsampled = mark[1], e.sample_rate = mark[2]
