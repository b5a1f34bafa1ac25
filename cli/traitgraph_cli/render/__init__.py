"""Results, put into words and tables."""
