// Judgments that are about no stored message: a tuning's proposals, and its answers to the rubric's cases.
UNWIND $hashes AS hash
MATCH (j:TgJudgment {sent_hash: hash}) WHERE j.purpose IN $purposes
RETURN j {.*, created_at: null} AS judgment ORDER BY j.created_at DESC
