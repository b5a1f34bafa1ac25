// The share of a message's part of the log that was judged, and the traits that it had before that was drawn. Else null.
CASE WHEN #2.sample_rate IS NOT NULL AND #2.unsampled IS NULL THEN [#2.sample_rate, coalesce(#2.scored_before_sample, [])] END
