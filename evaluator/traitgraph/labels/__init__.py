"""People's labels: drawing a sample, writing its sheet, and reading and storing what they said."""
