// Each constraint, with the Cypher that creates it.
SHOW CONSTRAINTS YIELD name, labelsOrTypes, createStatement
RETURN name, labelsOrTypes AS labels, createStatement AS cypher ORDER BY name
