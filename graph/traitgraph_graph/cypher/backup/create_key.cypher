// Relationships find their nodes through this. Unlike an index, a constraint is ready when its statement returns.
CREATE CONSTRAINT tg_restored IF NOT EXISTS FOR (n:TgRestored) REQUIRE n.tg_restored_id IS UNIQUE
