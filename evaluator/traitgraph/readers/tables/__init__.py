"""Tables: files in which a row is a message, or a turn of a conversation."""
