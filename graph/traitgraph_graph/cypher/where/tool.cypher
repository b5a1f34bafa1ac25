// A condition on `e`: its conversation calls this tool.
EXISTS { (e)<-[:HAS]-(:TgConversation)-[:CALLED]->(:TgTool {name: $tool}) }
