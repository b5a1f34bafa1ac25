"""Single values as files spell them, and what every reader shares: options, limits, ids and notices."""
