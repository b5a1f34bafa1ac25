// Answers to material that other messages have too. Of many that say the same, the newest will do.
UNWIND $hashes AS hash
MATCH (j:TgJudgment {sent_hash: hash})
WHERE j.outcome = 'scored' AND j.purpose IN ['score', 'trial'] AND any(each IN j.fingerprints WHERE each IN $fingerprints)
WITH j ORDER BY j.created_at DESC
WITH [j.sent_hash, j.fingerprints, j.scored, j.tier, j.purpose, j.prompt_hash] AS kind, head(collect(j)) AS newest
RETURN newest {.*, created_at: null} AS judgment ORDER BY newest.created_at DESC
