// Part messages from their context, and say which nodes may now be needed by nobody.
UNWIND $ids AS id
MATCH (:TgEvaluation {id: id})-[link:INSTRUCTED_BY|WAS_OFFERED|COMES_AFTER|ENDS_WITH]->(held)
DELETE link
RETURN DISTINCT held.id AS id
