// The stored flags and verdicts of one rubric, counted.
MATCH (e:TgEvaluation) WHERE true /* where */
RETURN e[$flags] AS flags, e[$verdict] AS verdict, sampling_of(e) AS sampling, count(*) AS messages
