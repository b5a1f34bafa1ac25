// The busiest agents, and how many there are in all.
MATCH (a:TgAgent)-[:WROTE]->(e:TgEvaluation) WHERE true /* where */
WITH a, count(*) AS messages ORDER BY messages DESC, a.name
WITH collect({name: a.name, messages: messages}) AS agents
RETURN size(agents) AS agents, agents[..$top] AS busiest
