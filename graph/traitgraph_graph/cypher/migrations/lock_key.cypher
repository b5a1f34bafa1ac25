// Without this, two clients could each merge a lock of their own.
CREATE CONSTRAINT tg_lock IF NOT EXISTS FOR (l:TgLock) REQUIRE l.name IS UNIQUE
