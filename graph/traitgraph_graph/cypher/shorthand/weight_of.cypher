// From `sampling_of`, how many messages one stands for on a measure: 20 if only 5% were asked about it.
CASE WHEN any(judged IN #2.judged WHERE NOT judged IN #1[1]) THEN 1.0 / #1[0] ELSE 1.0 END
