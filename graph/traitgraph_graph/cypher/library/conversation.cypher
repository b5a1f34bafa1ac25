// One conversation, message by message.
// `change` is from the message that this one follows. Where a conversation forks, a turn has several rows. The start
// of an id will do.
// $conversation = null  a name or message id; else the longest
// $trait = overall  a trait or dimension
// $top = 100  how many messages
// No rows: no selected message belongs to such a conversation.
MATCH (e:TgEvaluation) WHERE e.conversation IS NOT NULL AND true /* where */
  AND ($conversation IS NULL OR e.conversation = $conversation OR e.id STARTS WITH $conversation)
WITH e.conversation AS name, count(*) AS messages, count(e[$measure.keys[0]]) AS scored
ORDER BY name = $conversation DESC, scored DESC, messages DESC, name LIMIT 1
MATCH (first:TgEvaluation {conversation: name}) WHERE NOT EXISTS { (first)-[:FOLLOWS]->(:TgEvaluation {conversation: name}) }
MATCH path = (first)<-[:FOLLOWS*0..]-(e:TgEvaluation {conversation: name}) WHERE true /* where */
WITH e, min(length(path)) + 1 AS turn ORDER BY turn, e.id LIMIT $top
WITH e, turn, [each IN [e] + [(e)-[:FOLLOWS]->(before:TgEvaluation) | before] |
  CASE WHEN on_scale(each, $measure)
  THEN reduce(total = 0.0, key IN $measure.keys | total + each[key]) / size($measure.keys) END] AS scores
RETURN turn, e.id AS id, scores[0] AS score, scores[0] - scores[1] AS change,
  left(e.content, 80) + CASE WHEN size(e.content) > 80 THEN '…' ELSE '' END AS excerpt
ORDER BY turn, id
