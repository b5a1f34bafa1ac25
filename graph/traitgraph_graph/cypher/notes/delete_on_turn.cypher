// A person's note on a turn, with the judgment that it would be made from again.
MATCH (:TgRun {id: $run, command: 'note'})-[:MADE]->(j:TgJudgment {id: $id})
OPTIONAL MATCH (n:TgNote {id: $id})
DETACH DELETE j, n
RETURN count(*) AS deleted
