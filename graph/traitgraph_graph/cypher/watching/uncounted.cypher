// The conversations that have yet to count, in time order. A judge is not asked for ever about one message.
MATCH (e:TgUncounted) WHERE e.watch = $source AND (e:TgEvaluation OR e.key IS NOT NULL)
WITH e, CASE WHEN e:TgGap THEN COLLECT { MATCH (:TgConversation {id: e.conversation})-[:ENDS_IN]->(last) RETURN last }
  ELSE [(e)-[:FOLLOWS]->(last) | last] END AS before
WITH e, any(last IN before WHERE last.watch = $source AND NOT last:TgUncounted
  AND coalesce(last.created_at, last.stored_at).epochSeconds / 86400
    = coalesce(e.created_at, e.stored_at, datetime()).epochSeconds / 86400) AS follows_a_counted_one
ORDER BY e.watched_at, e.id
WITH coalesce(e.conversation, e.id) AS name, max(e.watched_at) AS at, count(e.conversation) > 0 AS may_go_on,
  count(CASE WHEN follows_a_counted_one THEN 1 END) > 0 AS has_counted,
  head(collect(toString(CASE WHEN $split = 'agent' AND e:TgGap THEN e.agent ELSE split_of(e) END))) AS segment,
  collect([
    e.id, e:TgGap, coalesce(e.counted, []), e.followed IS NOT NULL, e.unsampled IS NOT NULL, e.has_context IS NOT NULL,
    EXISTS { (e)<-[:OF]-(:TgJudgment {purpose: 'score', outcome: 'refused'}) }
      OR COUNT { (e)<-[:OF]-(j:TgJudgment {purpose: 'score'}) WHERE j.cause IS NOT NULL AND j.output_tokens > 0 } >= 3,
    [key IN $keys | e[key]]
  ]) AS messages
WITH [name, at, may_go_on, has_counted, segment, messages] AS conversation ORDER BY at, name
WITH collect(conversation) AS conversations
UNWIND range(0, size(conversations) - 1, 500) AS first
RETURN conversations[first..first + 500] AS conversations
