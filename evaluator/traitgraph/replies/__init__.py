"""The `deep` command: check single replies, with or without a store."""
