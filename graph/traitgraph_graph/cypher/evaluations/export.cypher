// The rows of an export.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id})
RETURN e {
  .*, traitgraph_id: e.id, conversation_key: coalesce(head([(c:TgConversation)-[:HAS]->(e) | c.key]), e.id),
  agent: head([(a:TgAgent)-[:WROTE]->(e) | a.name]),
  follows: head([(e)-[:FOLLOWS]->(before:TgEvaluation) | before.id])
} AS row
