// The API's id for a batch, once it is known.
MATCH (b:TgBatch {nonce: $nonce})
SET b.id = $id, b.status = CASE b.status WHEN 'sending' THEN 'sent' ELSE b.status END
