// The messages that a label file's ids may mean. Source ids have no index, so one scan serves a whole batch.
MATCH (e:TgEvaluation)
WITH e, CASE WHEN $by_conversation THEN coalesce(e.conversation, e.source_id) ELSE e.source_id END AS given
WHERE given IN $ids
RETURN given, e {.id, .source_id, .repeats, agent: head([(a:TgAgent)-[:WROTE]->(e) | a.name])} AS target
