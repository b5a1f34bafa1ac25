// Where some messages stand in their conversations.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
RETURN id, e.conversation AS conversation, head([(a:TgAgent)-[:WROTE]->(e) | a.name]) AS agent,
  [(e)-[:FOLLOWS]->(before) | before.id] AS follows, [(e)<-[:FOLLOWS]-(next) | next.id] AS followers
