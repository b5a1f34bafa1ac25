// Scores that are never promoted, but that a change is measured against: controls, and people's labels.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})<-[:OF]-(j:TgJudgment)
WHERE j.purpose IN $purposes AND j.outcome = 'scored'
RETURN id, j.text_hash IN [e.text_hash] + coalesce(e.earlier_text_hashes, []) AS same_text,
  j {.purpose, .rater, .note, .sample, .blind, .wanted, .fingerprints, .scored,
    scores: [t IN j.scored | j['trait_' + t]]} AS judgment
ORDER BY j.created_at
