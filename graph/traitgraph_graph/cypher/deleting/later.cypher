// The messages that come after each of some others.
UNWIND $ids AS id
MATCH (:TgEvaluation {id: id})<-[:FOLLOWS*1..]-(e:TgEvaluation)
RETURN e.id AS id, collect(DISTINCT id) AS after
