// Each entry is a trait's name, a space, and what tells this test from others.
MATCH (r:TgRun {id: $run})
SET r.consulted = $consulted
