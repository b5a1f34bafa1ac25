// What each request of a batch was for.
MATCH (:TgBatch {nonce: $nonce})-[a:ASKS]->(e)
RETURN a.number AS number, a.task AS call, a.fingerprints AS fingerprints, a.sent_hash AS sent_hash,
  e:TgRun AS is_unattached, CASE WHEN e:TgRun THEN a.sent_hash ELSE e.id END AS evaluation
