// The messages that have repeats or labels. Starting from the runs avoids a scan of all judgments.
MATCH (:TgRun {command: $command})-[:MADE]->(:TgJudgment)-[:OF]->(e:TgEvaluation)
WITH DISTINCT e WHERE true /* where */
RETURN e.id AS id
