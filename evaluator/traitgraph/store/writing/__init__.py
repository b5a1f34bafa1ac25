"""Changes messages and scores, under their locks."""
