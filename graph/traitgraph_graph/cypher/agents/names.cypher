// For a did-you-mean. The busiest are the likeliest to be meant, and the rest would take long to compare.
MATCH (a:TgAgent)
RETURN a.name AS name ORDER BY COUNT { (a)-[:WROTE]->() } DESC LIMIT 5000
