// The files as they were written, so that any past wording can be shown or restored.
MERGE (v:TgRubricVersion {id: $id})
ON CREATE SET v:RubricVersion, v.rubric = $name, v.files = $files, v.created_at = datetime()
