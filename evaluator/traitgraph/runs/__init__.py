"""What changes the store's scores or texts: ingest, rescore, correct, undo, redact and delete; and `status`."""
