// What was redacted by hand or deleted is remembered by its hash, so that reading its file again does not bring it back.
CREATE CONSTRAINT tg_redaction IF NOT EXISTS FOR (n:TgRedaction) REQUIRE n.hash IS UNIQUE;
CREATE CONSTRAINT tg_deleted_reply IF NOT EXISTS FOR (n:TgDeletedReply) REQUIRE n.id IS UNIQUE;
// An empty reply or a crashed trial.
CREATE CONSTRAINT tg_gap IF NOT EXISTS FOR (n:TgGap) REQUIRE n.id IS UNIQUE;
