CREATE CONSTRAINT tg_replay IF NOT EXISTS FOR (n:TgReplay) REQUIRE n.id IS UNIQUE;
CREATE INDEX tg_replay_name IF NOT EXISTS FOR (n:TgReplay) ON (n.name);
