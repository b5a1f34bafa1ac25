// What the user said in each conversation of these agents. Each message comes with the one that it follows.
UNWIND $agents AS agent
MATCH (:TgAgent {name: agent})-[:WROTE]->(e:TgEvaluation)<-[:HAS]-(c:TgConversation) WHERE true /* where */
WITH DISTINCT agent, c
RETURN agent, c.key AS key, c.id AS name,
  [(c)-[:HAS]->(each) | [each.id, head([(each)-[:FOLLOWS]->(before) | before.id]), each.prompt]] AS messages
