// The key is of no use once the restore is over.
DROP CONSTRAINT tg_restored IF EXISTS
