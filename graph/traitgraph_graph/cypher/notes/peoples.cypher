// What each person last wrote beside a label or a correction of a message, on each trait.
MATCH (r:TgRun)-[:MADE]->(j:TgJudgment)-[:OF]->(e:TgEvaluation)
WHERE r.command IN ['calibrate', 'correct'] AND r.undone_by IS NULL AND j.purpose IN ['label', 'correction']
WITH e, j, coalesce(j.note, j['why_' + j.wanted[0]]) AS text WHERE text IS NOT NULL
WITH e, j, text ORDER BY j.created_at DESC
WITH e, coalesce(j.rater, 'someone') AS by, j.wanted AS traits, head(collect([j.id, text])) AS latest
RETURN e.id AS message, by, latest[1] AS text, min(latest[0]) AS judgment
