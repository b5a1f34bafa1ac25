// Scores and not the stored derived values, which may follow older weights or thresholds than the rubric's.
MATCH (e:TgEvaluation) WHERE true /* where */
RETURN [key IN $keys | e[key]] AS values, e.sample_part AS part
