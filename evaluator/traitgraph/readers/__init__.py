"""Readers: from the files that people have to messages, and back."""

from traitgraph.readers.sources import read
from traitgraph.readers.values.options import FORMATS, ROLES, ReadOptions
from traitgraph.readers.values.reading import FileRead, ReadItem, Rejected

__all__ = ["FORMATS", "ROLES", "FileRead", "ReadItem", "ReadOptions", "Rejected", "read"]
