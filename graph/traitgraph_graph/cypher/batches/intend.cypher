// Written before the batch is sent. Its ASKS edges keep every other run from buying the same answers.
MATCH (r:TgRun {id: $run})
CREATE (r)-[:SUBMITTED]->(b:Batch:TgBatch)
SET b = $batch, b.status = 'sending', b.created_at = datetime.realtime()
WITH r, b
UNWIND $asks AS ask
OPTIONAL MATCH (message:TgEvaluation {id: ask.evaluation})
// A request that is about no message points at its run.
WITH b, ask, CASE WHEN ask.is_unattached THEN r ELSE message END AS e WHERE e IS NOT NULL
CREATE (b)-[:ASKS {
  number: ask.number, task: ask.call, fingerprints: ask.fingerprints, sent_hash: ask.sent_hash
}]->(e)
