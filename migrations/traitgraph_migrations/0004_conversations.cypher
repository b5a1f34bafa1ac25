CREATE CONSTRAINT tg_conversation IF NOT EXISTS FOR (n:TgConversation) REQUIRE n.key IS UNIQUE;
CREATE INDEX tg_conversation_id IF NOT EXISTS FOR (n:TgConversation) ON (n.id);
CREATE CONSTRAINT tg_tool IF NOT EXISTS FOR (n:TgTool) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT tg_tool_set IF NOT EXISTS FOR (n:TgToolSet) REQUIRE n.id IS UNIQUE;
// The further occurrences of a message are found by the id of the first.
CREATE INDEX tg_evaluation_repeats IF NOT EXISTS FOR (n:TgEvaluation) ON (n.repeats);
// A case comes from an Inspect sample's id, or from a column with a usual name.
MATCH (e:TgEvaluation|TgGap) WHERE e.case IS NULL
WITH e, toString(CASE WHEN e.conversation ENDS WITH '/' + e.source_id + '/' + toString(e.meta_epoch) THEN e.source_id
  ELSE coalesce(e.meta_case, e.meta_case_id, e.meta_task_id, e.meta_question_id) END) AS name
WHERE name IS NOT NULL
CALL (e, name) {
  SET e.case = CASE WHEN name =~ '[0-9]+[.]0' THEN left(name, size(name) - 2) ELSE name END
} IN TRANSACTIONS OF 10000 ROWS;
// Turns are named by hashes, which Cypher cannot make. So the rest is only marked here, and done as the store opens.
MATCH (e:TgEvaluation) WHERE e.conversation IS NOT NULL
  OR EXISTS { (e)-[:COMES_AFTER*1..]->(:TgTurn {kind: 'tool_call'}) }
CALL (e) { SET e:TgUnsettled } IN TRANSACTIONS OF 10000 ROWS;
MATCH (s:TgStore) WHERE EXISTS { (:TgEvaluation) } SET s:TgUnsettled;
