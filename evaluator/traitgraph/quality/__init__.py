"""Whether the judge is any good: the audit, calibration against people's labels, and the gate for CI."""
