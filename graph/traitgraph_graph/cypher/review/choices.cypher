// What the filters offer: the tools, the files and the failure modes.
RETURN COLLECT { MATCH (t:TgTool) WHERE EXISTS { (t)<-[:CALLED]-() } RETURN t.name ORDER BY t.name LIMIT $most } AS tool,
  COLLECT {
    MATCH (e:TgEvaluation) WITH DISTINCT e.source AS source WHERE source IS NOT NULL
    RETURN source ORDER BY source LIMIT $most
  } AS source,
  COLLECT { MATCH (m:TgFailureMode) WHERE m.dismissed IS NULL RETURN m.name ORDER BY m.name } AS mode
