// The messages that have a label. Starting from the runs that asked no judge avoids a scan of all judgments.
MATCH (r:TgRun) WHERE r.judge IS NULL AND r.command <> 'ingest'
MATCH (r)-[:MADE]->(:TgJudgment {purpose: 'label'})-[:OF]->(e:TgEvaluation)
WITH DISTINCT e WHERE true /* where */
RETURN e.id AS id, e.conversation AS conversation
