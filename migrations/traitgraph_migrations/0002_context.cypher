// Context is stored once, in nodes that are found by a hash of their text.
CREATE CONSTRAINT tg_turn IF NOT EXISTS FOR (n:TgTurn) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT tg_system_prompt IF NOT EXISTS FOR (n:TgSystemPrompt) REQUIRE n.id IS UNIQUE;
// An answer is found again by a hash of what its judge was sent, which used to be just the message's three texts.
CREATE INDEX tg_judgment_sent IF NOT EXISTS FOR (n:TgJudgment) ON (n.sent_hash);
MATCH (j:TgJudgment) WHERE j.asked IS NOT NULL AND j.judge <> 'offline' AND j.sent_hash IS NULL
CALL (j) { SET j.sent_hash = j.text_hash } IN TRANSACTIONS OF 10000 ROWS;
// A conversation's score sits on the message that no other follows.
MATCH (e:TgEvaluation) WHERE e.followed IS NULL AND EXISTS { (e)<-[:FOLLOWS]-(:TgEvaluation) }
CALL (e) { SET e.followed = true } IN TRANSACTIONS OF 10000 ROWS;
