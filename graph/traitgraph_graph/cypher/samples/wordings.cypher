// The versions of the rubric under which each sample's standing labels were given.
// A sheet shows the questions as they were at the draw, and the app as they are.
MATCH (r:TgRun {command: 'calibrate'})-[:MADE]->(j:TgJudgment)-[:OF]->(e) WHERE j.sample IS NOT NULL
MATCH (sample:TgRun {id: j.sample})
UNWIND j.scored AS trait
WITH sample, trait, e, j, coalesce(CASE WHEN j.source <> 'review' THEN sample.rubric_version END, r.rubric_version) AS version
ORDER BY j.created_at DESC
WITH sample, trait, e, toLower(j.rater) AS rater, head(collect(version)) AS version
RETURN sample.id AS sample, trait, collect(DISTINCT version) AS versions
