// What a run changed about the rubrics in force.
MATCH (r:TgRun {id: $id})
RETURN r.arrangements AS arrangements
