// Whether there is such an agent.
MATCH (a:TgAgent {name: $name})
RETURN a.name AS name
