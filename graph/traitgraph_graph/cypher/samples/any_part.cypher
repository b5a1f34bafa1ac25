// Whether any selected message is in a part that was sampled.
RETURN EXISTS { MATCH (e:TgEvaluation) WHERE e.sample_part IS NOT NULL AND true /* where */ } AS found
