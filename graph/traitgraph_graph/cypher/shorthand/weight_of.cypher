// How many messages a judged one stands for: 20 if it is from a part of the log of which 5% was judged.
CASE WHEN #2.sample_rate IS NULL OR #2.unsampled IS NOT NULL THEN 1.0 ELSE 1.0 / #2.sample_rate END
