// The messages that a label file's ids may mean. Source ids have no index, so one scan serves a whole batch.
// Where several agents share an id, it means the message of $agent.
MATCH (e:TgEvaluation)
WITH e, CASE WHEN $by_conversation THEN coalesce(e.conversation, e.source_id) ELSE e.source_id END AS given
WHERE given IN $ids
WITH given, collect({id: e.id, agent: head([(a:TgAgent)-[:WROTE]->(e) | a.name])}) AS found
WITH given, found, [each IN found WHERE each.agent = $agent] AS own
UNWIND CASE WHEN size(own) > 0 THEN own ELSE found END AS meant
RETURN given, count(*) AS messages, min(meant.id) AS id, collect(DISTINCT meant.agent) AS agents
