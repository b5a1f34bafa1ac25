// A sample speaks for the messages that were stored when it was drawn. Earlier versions recorded only how many those
// were, so the later ones are told by their first judgment. A message with no `stored_at` is older than every sample.
MATCH (sample:TgRun {command: 'sample'}) WHERE sample.agents IS NOT NULL
WITH sample ORDER BY sample.started_at
CALL (sample) {
  MATCH (e:TgEvaluation)
  WITH e, coalesce(head([(a:TgAgent)-[:WROTE]->(e) | a.name]), '') AS agent, head(COLLECT {
    MATCH (run:TgRun)-[:MADE]->(j:TgJudgment)-[:OF]->(e) RETURN [j.created_at, run.command] ORDER BY j.created_at LIMIT 1
  }) AS first
  WITH e, agent, first, coalesce(first[0] <= sample.started_at, false)
    OR EXISTS { (e)<-[:DREW]-(other) WHERE other.started_at <= sample.started_at } AS was_there
  ORDER BY was_there DESC, first[0], e.created_at, e.id
  WITH agent, collect({e: e, was_there: was_there, by: first[1]}) AS written,
    coalesce(head([at IN range(0, size(sample.agents) - 1) WHERE sample.agents[at] = agent | sample.agent_sizes[at]]), 0)
      AS size_then
  // The size settles which of the messages with no judgment by then were there, unless filters had narrowed it.
  WITH *, all(filter IN ['agent', 'since', 'where', 'limit'] WHERE sample.filters CONTAINS '"' + filter + '": null') AS is_whole
  UNWIND CASE WHEN is_whole THEN written[size_then..] ELSE [each IN written WHERE each.by = 'ingest'] END AS later
  WITH later WHERE NOT later.was_there
  RETURN later.e AS e
}
CALL (sample, e) { SET e.stored_at = sample.started_at + duration({milliseconds: 1}) } IN TRANSACTIONS OF 10000 ROWS;
