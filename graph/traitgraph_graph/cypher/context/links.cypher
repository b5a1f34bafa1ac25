// Where each message's context is. The texts are read apart, once for all the messages that share them.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id}) WHERE e.has_context
RETURN id, e.reference AS reference, head([(e)-[:INSTRUCTED_BY]->(s) | s.id]) AS system,
  head([(e)-[:WAS_OFFERED]->(s) | s.id]) AS tool_definitions,
  head([(e)-[:COMES_AFTER]->(t) | t.id]) AS before, head([(e)-[:ENDS_WITH]->(t) | t.id]) AS after
