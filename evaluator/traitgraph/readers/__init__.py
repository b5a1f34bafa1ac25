"""Readers: from the files that people have to messages, and back."""

from traitgraph.readers.options import FORMATS, ROLES, ReadOptions
from traitgraph.readers.reading import FileRead, Rejected
from traitgraph.readers.sources import read

__all__ = ["FORMATS", "ROLES", "FileRead", "ReadOptions", "Rejected", "read"]
