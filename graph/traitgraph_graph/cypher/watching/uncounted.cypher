// The conversations that have yet to count, in time order. A judge is not asked for ever about one message.
MATCH (e:TgUncounted) WHERE e.watch = $source AND (e:TgEvaluation OR e.key IS NOT NULL)
WITH e ORDER BY e.watched_at, e.id
WITH coalesce(e.conversation, e.id) AS name, max(e.watched_at) AS at, count(e.conversation) > 0 AS may_go_on,
  count(CASE WHEN EXISTS { (e)-[:FOLLOWS]->(earlier:!TgUncounted) WHERE earlier.watch = $source } OR e:TgGap AND EXISTS {
    (:TgConversation {id: e.conversation})-[:ENDS_IN]->(earlier:!TgUncounted) WHERE earlier.watch = $source
  } THEN 1 END) > 0 AS has_counted,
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
