// What each request of a batch was for.
MATCH (:TgBatch {nonce: $nonce})-[a:ASKS]->(e:TgEvaluation)
RETURN a.number AS number, a.task AS call, a.fingerprints AS fingerprints, a.sent_hash AS sent_hash,
  e.id AS evaluation
