// By traitgraph's own id, whole or as short as the command line prints it.
UNWIND $ids AS given
MATCH (e:TgEvaluation) WHERE e.id STARTS WITH given
RETURN given, e {.id, .source_id, .repeats, agent: head([(a:TgAgent)-[:WROTE]->(e) | a.name])} AS target
