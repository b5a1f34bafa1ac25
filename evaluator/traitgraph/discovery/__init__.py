"""`discover`: from raw logs to a ranked list of what goes wrong, and from that to a rubric."""
