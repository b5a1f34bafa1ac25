"""Statistics over stored scores."""
