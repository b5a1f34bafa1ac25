// Each index that does not come by itself, with the database or with a constraint.
SHOW INDEXES YIELD name, type, labelsOrTypes, owningConstraint, createStatement
WHERE owningConstraint IS NULL AND type <> 'LOOKUP'
RETURN name, labelsOrTypes AS labels, createStatement AS cypher ORDER BY name
