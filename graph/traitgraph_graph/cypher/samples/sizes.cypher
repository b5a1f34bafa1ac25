// How many of the selected messages each agent wrote. Those with no agent are one group.
MATCH (e:TgEvaluation) WHERE true /* where */
RETURN coalesce(head([(a:TgAgent)-[:WROTE]->(e) | a.name]), '') AS agent, count(*) AS messages
