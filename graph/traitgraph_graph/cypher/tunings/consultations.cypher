// Every look at held-out labels, by `tune` and by `try --labelled`.
MATCH (r:TgRun) WHERE r.consulted IS NOT NULL
RETURN r.consulted AS consulted
