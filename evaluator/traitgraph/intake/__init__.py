"""Holds an input on disk, fits it to what is stored, and stores it."""
