// Asked before every summary, so that a store with no labelled sample is spared a scan.
RETURN EXISTS { (:TgRun {command: 'calibrate'})-[:MADE]->(j:TgJudgment) WHERE j.sample IS NOT NULL } AS found
