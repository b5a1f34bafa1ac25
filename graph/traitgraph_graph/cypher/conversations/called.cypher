// Grouped by tool, so that each is looked up once.
UNWIND $tools AS tool
MERGE (t:TgTool {name: tool.name}) ON CREATE SET t:Tool
WITH t, tool
UNWIND tool.uses AS use
MATCH (c:TgConversation {key: use[0]})
CREATE (c)-[:CALLED {calls: use[1], failures: use[2]}]->(t)
