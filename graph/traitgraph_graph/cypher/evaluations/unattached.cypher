// Judgments that are found by what was sent: answers in words, and those to a rubric's cases.
UNWIND $hashes AS hash
MATCH (j:TgJudgment {sent_hash: hash}) WHERE j.purpose IN $purposes
RETURN j {.*, created_at: null} AS judgment ORDER BY j.created_at DESC
