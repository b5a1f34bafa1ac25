"""What can be measured in a text with no judge."""
