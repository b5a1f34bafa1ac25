"""Tells what a file holds, and hands it to the reader for that format."""
