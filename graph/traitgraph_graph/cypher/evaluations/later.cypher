// The messages that come later in the same conversations.
MATCH (first:TgEvaluation) WHERE first.id IN $ids
MATCH (first)<-[:FOLLOWS*1..]-(e:TgEvaluation)
RETURN DISTINCT e.id AS id
