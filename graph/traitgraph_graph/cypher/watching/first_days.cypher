// The day on which each version of the agent first wrote, and on which each wording of a trait first has a score.
MATCH (e:TgEvaluation) WHERE true /* where */ AND e.created_at IS NOT NULL
WITH e.meta_version AS version, e.tg_fingerprints AS digest, min(e.created_at) AS at, min(e) AS one
UNWIND [['', toString(version)]] + [trait IN $traits | [trait.name, one[trait.fp]]] AS subject
WITH subject, at WHERE subject[1] IS NOT NULL
RETURN subject[0] AS trait, subject[1] AS value, date(datetime({datetime: min(at), timezone: 'UTC'})) AS day ORDER BY day
