"""Keeps a command's output from replacing a file that it did not write, such as the user's input."""

import re
from collections.abc import Callable
from pathlib import Path

from traitgraph.errors import InputError

_OPENING_BYTES = 4096


def refuse_to_overwrite(file: Path, what: str, is_own: Callable[[Path], bool]) -> None:
    """Raise an error if the file holds something other than `what`, which `is_own` recognises.

    An empty file, a pipe and a device hold nothing that could be lost.
    """
    if file.is_file() and file.stat().st_size and not is_own(file):
        raise InputError(
            f"{file} is there already and is not {what}, so nothing was written. "
            "Choose another name, or pass --force to replace it."
        )


def opens_with(file: Path, pattern: str) -> bool:
    """Say whether a regular expression matches at the start of a file."""
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        return bool(re.match(pattern, text.read(_OPENING_BYTES), re.DOTALL))
