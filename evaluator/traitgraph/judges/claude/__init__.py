"""The Claude judge."""
