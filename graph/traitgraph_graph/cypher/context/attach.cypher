// Point messages at their context.
UNWIND $rows AS row
MATCH (e:TgEvaluation {id: row.id})
OPTIONAL MATCH (s:TgSystemPrompt {id: row.system})
OPTIONAL MATCH (tools:TgToolSet {id: row.tool_definitions})
OPTIONAL MATCH (before:TgTurn {id: row.before})
OPTIONAL MATCH (after:TgTurn {id: row.after})
FOREACH (each IN [x IN [s] WHERE x IS NOT NULL] | MERGE (e)-[:INSTRUCTED_BY]->(each))
FOREACH (each IN [x IN [tools] WHERE x IS NOT NULL] | MERGE (e)-[:WAS_OFFERED]->(each))
FOREACH (each IN [x IN [before] WHERE x IS NOT NULL] | MERGE (e)-[:COMES_AFTER]->(each))
FOREACH (each IN [x IN [after] WHERE x IS NOT NULL] | MERGE (e)-[:ENDS_WITH]->(each))
