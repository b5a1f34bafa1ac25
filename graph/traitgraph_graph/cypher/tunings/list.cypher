// The runs that tuned a trait, with the messages that they learned from.
MATCH (r:TgRun {command: 'tune'}) WHERE r.traits[0] IN $names
RETURN r.tuned_from AS tuned_from, r.tuned_to AS tuned_to, [(r)-[:LEARNED_FROM]->(e:TgEvaluation) | e.id] AS ids
