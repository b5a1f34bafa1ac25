// A condition on `e`: written by this agent.
EXISTS { (:TgAgent {name: $agent})-[:WROTE]->(e) }
