"""Reads many messages' scores, for figures and lists. Nothing here writes."""
