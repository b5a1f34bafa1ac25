// Written last, so that an undo that was cut short is taken up again by the next one.
UNWIND $marks AS mark
MATCH (r:TgRun {id: mark.run})
SET r.undone_by = mark.by
