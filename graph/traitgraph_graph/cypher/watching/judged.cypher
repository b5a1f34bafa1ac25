MATCH (:TgRun {id: $run})-[:MADE]->(j:TgJudgment {purpose: 'score', outcome: 'scored'})-[:OF]->(e) WHERE j.judge <> 'code'
RETURN count(DISTINCT e) AS messages
