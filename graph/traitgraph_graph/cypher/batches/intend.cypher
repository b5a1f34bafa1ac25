// Written before the batch is sent. Its ASKS edges keep every other run from buying the same answers.
MATCH (r:TgRun {id: $run})
CREATE (r)-[:SUBMITTED]->(b:Batch:TgBatch)
SET b = $batch, b.status = 'sending', b.created_at = datetime.realtime()
WITH b
UNWIND $asks AS ask
MATCH (e:TgEvaluation {id: ask.evaluation})
CREATE (b)-[:ASKS {
  number: ask.number, task: ask.call, fingerprints: ask.fingerprints, sent_hash: ask.sent_hash
}]->(e)
