"""Stop before a disk is full, as a write that runs out of room half-way can tear a file."""

import math
import shutil
from pathlib import Path

from traitgraph_graph.errors import DiskFull

MB = 10**6
SPARE_BYTES = 16 * MB
"""Enough for what is small: the answers still in flight, a page of a backup, or a server's start."""


def require_room(folder: Path, needed: int = SPARE_BYTES) -> None:
    """Raise `DiskFull` unless the disk that holds `folder` has this many bytes free."""
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise DiskFull(
            f"the disk that holds {folder} is nearly full: {free // MB} MB is free, and going on safely takes "
            f"{math.ceil(needed / MB)} MB. All that was stored is kept. Free some room, then run the command again."
        )
