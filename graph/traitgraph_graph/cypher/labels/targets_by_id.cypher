// By traitgraph's own id, whole or as short as the command line prints it.
UNWIND $ids AS given
MATCH (e:TgEvaluation) WHERE e.id STARTS WITH given
RETURN given, count(*) AS messages, min(e.id) AS id
