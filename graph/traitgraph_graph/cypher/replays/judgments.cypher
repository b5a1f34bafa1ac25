MATCH (:TgRun {command: 'replay'})-[:MADE]->(j:TgJudgment {purpose: 'replay'}) WHERE j.sent_hash IS NOT NULL
RETURN j {.*, created_at: null} AS judgment
