// A batch that never came to be.
MATCH (b:TgBatch {nonce: $nonce, status: 'sending'})
DETACH DELETE b
