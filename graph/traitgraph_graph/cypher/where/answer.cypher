// A condition on `e`: a trait has this answer, on today's scale. Not applicable is a fingerprint with no score.
coalesce(e[$answer.key], $answer.absent) = $answer.value AND on_scale(e, $answer)
