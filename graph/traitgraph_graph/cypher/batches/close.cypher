// After its answers are saved, so that a collection that was cut short is done again.
MATCH (b:TgBatch {nonce: $nonce})
SET b.status = 'collected'
WITH b
MATCH (b)-[a:ASKS]->()
DELETE a
