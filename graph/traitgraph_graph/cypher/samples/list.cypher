// Oldest first. A run that was cut short before it drew anything is no sample.
MATCH (r:TgRun {command: 'sample'}) WHERE r.filters IS NOT NULL
RETURN r {.id, .by_agent, .declared, .filters, .agents, .agent_sizes, .started_at, .traits, .design, .shares, .removed} AS sample,
  [(r)-[:DREW]->(e) | e.id] AS ids
ORDER BY r.started_at
