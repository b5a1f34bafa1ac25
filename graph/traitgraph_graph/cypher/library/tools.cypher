// Which tools go with good and bad conversations.
// For each tool: the `conversations` that call it, its `calls`, and the `errors` that they returned. `mean` is the mean
// score of those conversations and `without` that of all the others, where a conversation's score is the mean of its
// messages'. `went_wrong` counts the conversations in which `rescore --locate` points at its call, or the turn after.
// $trait = overall  a trait, dimension or meta.COLUMN
// $top = 50  how many tools
// No rows: no selected conversation calls a tool. Files that were ingested with --no-context have none.
MATCH (e:TgEvaluation) WHERE true /* where */
OPTIONAL MATCH (c:TgConversation)-[:HAS]->(e)
WITH c, CASE WHEN c IS NULL THEN e END AS lone_row, avg(value_of(e, $measure)) AS score,
  max(weight_of(e.sample_part, $measure)) AS weight
WITH score, weight, coalesce([(c)-[called:CALLED]->(t) | [t.name, called.calls, called.failures]], []) AS uses,
  coalesce([(c)-[:ENDS_IN]->()-[w:WENT_WRONG_AT]->() WHERE $measure.unit = 'message' OR w.trait IN $measure.traits | w.tool], [])
    AS blamed
// The row with no tool counts all the conversations.
UNWIND [[null, 0, 0]] + uses AS use
WITH use[0] AS tool, count(*) AS conversations, sum(use[1]) AS calls, sum(use[2]) AS errors,
  sum(CASE WHEN score IS NOT NULL THEN weight END) AS n, sum(score * weight) AS total,
  count(CASE WHEN use[0] IN blamed THEN 1 END) AS went_wrong, sum(size(blamed)) AS located
WITH collect({tool: tool, conversations: conversations, calls: calls, errors: errors, n: n, total: total,
  went_wrong: went_wrong, located: located}) AS rows
WITH rows, head([row IN rows WHERE row.tool IS NULL]) AS everyone
UNWIND [row IN rows WHERE row.tool IS NOT NULL] AS row
RETURN row.tool AS tool, row.conversations AS conversations, row.calls AS calls, row.errors AS errors,
  CASE WHEN row.n > 0 THEN row.total / row.n END AS mean,
  CASE WHEN everyone.n > row.n + 1e-6 THEN round((everyone.total - row.total) / (everyone.n - row.n), 10) END AS without,
  CASE WHEN everyone.located > 0 THEN row.went_wrong END AS went_wrong
ORDER BY conversations DESC, tool LIMIT $top
