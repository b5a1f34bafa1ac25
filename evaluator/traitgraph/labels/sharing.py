"""Shares a sample among raters, and names each one's file."""

import re
from collections.abc import Sequence
from pathlib import Path

from traitgraph.errors import InputError
from traitgraph.readers.values.storable import well_formed
from traitgraph.store.labels import folded

PAGE_SUFFIXES = (".html", ".htm")


def files_for(file: Path, raters: Sequence[str]) -> dict[str | None, Path]:
    """Return each rater's file, as `labels-ana.html`, or with no raters the file itself. None of them may exist."""
    if file.suffix.lower() not in (".csv", ".xlsx", *PAGE_SUFFIXES):
        raise InputError(f"the name {file} does not say which format to write. End it in .html, .csv or .xlsx.")
    files: dict[str | None, Path] = {} if raters else {None: file}
    for given in raters:
        rater = " ".join(well_formed(given).split())
        if not (part := re.sub(r"[^\w-]+", "-", rater).strip("-")):
            raise InputError(f'"{given}" cannot name a rater. Give a name with a letter or a digit.')
        own = file.with_stem(f"{file.stem}-{part}")
        if any(folded(own.name) == folded(each.name) for each in files.values()):
            raise InputError(f"two raters would both get {own}. Give each a name of their own.")
        files[rater] = own
    if taken := [each for each in files.values() if each.exists()]:
        raise InputError(f"{taken[0]} is there already, and may hold labels. Choose another name, or remove it.")
    return files


def shares_of(ids: Sequence[str], raters: int, overlap: int) -> list[list[str]]:
    """Return each rater's messages: the first `overlap`, which they all get, and then a part of the rest."""
    if overlap < 0 or (overlap and raters < 2):
        raise InputError("--overlap is the number of messages that all raters get, so it needs two or more --raters.")
    if overlap > len(ids):
        raise InputError(f"an overlap of {overlap:,} is more than the {len(ids):,} messages that were drawn.")
    if not overlap and raters > len(ids):
        raise InputError(f"{len(ids):,} messages cannot be shared among {raters:,} raters. Draw more.")
    return [[*ids[:overlap], *ids[overlap + number :: raters]] for number in range(raters)]
