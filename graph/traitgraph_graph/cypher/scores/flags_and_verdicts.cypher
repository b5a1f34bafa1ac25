// The stored flags and verdicts of one rubric, counted.
MATCH (e:TgEvaluation) WHERE true /* where */
RETURN e[$flags] AS flags, e[$verdict] AS verdict, e.sample_part AS part, count(*) AS messages
