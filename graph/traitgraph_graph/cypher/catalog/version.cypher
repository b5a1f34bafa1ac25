// One past wording.
MATCH (v:TgRubricVersion {id: $id})
RETURN v.files AS files
