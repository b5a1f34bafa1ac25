"""Conversations: one module for each format, which all build their messages through `conversation`."""
