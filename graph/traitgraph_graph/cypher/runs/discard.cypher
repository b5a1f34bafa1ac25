// A re-score that only looked in on another run's batches is not worth a line in the history.
MATCH (r:TgRun {id: $id, command: 'rescore'})
WHERE NOT EXISTS { (r)-[:MADE|PROMOTED|SUBMITTED]->() }
DETACH DELETE r
RETURN count(*) AS discarded
