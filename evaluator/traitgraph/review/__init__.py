"""What the web app reads and writes: lists, conversations, and labels given one at a time."""
