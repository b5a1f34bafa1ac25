// One conversation, turn by turn.
// The rows are its messages. `change` is from the message that this one follows. Where a conversation forks, a turn has
// several rows. The start of an id will do.
// $conversation = null  its id, or a message's; else the longest
// $trait = overall  a trait, dimension or meta.COLUMN
// $top = 10000  how many messages
// No rows: no selected message belongs to such a conversation.
MATCH (c:TgConversation)-[:HAS]->(e:TgEvaluation) WHERE true /* where */
  AND ($conversation IS NULL OR c.id STARTS WITH $conversation OR e.conversation = $conversation OR e.id STARTS WITH $conversation)
WITH c, count(*) AS messages, count(e[$measure.keys[0]]) AS scored
ORDER BY c.id = $conversation DESC, scored DESC, messages DESC, c.id, c.key LIMIT 1
MATCH path = (:TgEvaluation {id: c.key})<-[:FOLLOWS*0..]-(e:TgEvaluation) WHERE true /* where */
WITH e, min(length(path)) + 1 AS turn ORDER BY turn, e.id LIMIT $top
WITH e, turn, [each IN [e] + [(e)-[:FOLLOWS]->(before:TgEvaluation) | before] | value_of(each, $measure)] AS scores
RETURN turn, e.id AS id, scores[0] AS score, scores[0] - scores[1] AS change,
  left(e.content, 80) + CASE WHEN size(e.content) > 80 THEN '…' ELSE '' END AS excerpt
ORDER BY turn, id
