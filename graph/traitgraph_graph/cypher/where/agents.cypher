// A condition on `e`: written by one of these agents.
EXISTS { (a:TgAgent)-[:WROTE]->(e) WHERE a.name IN $agents }
