"""Cut the torn end off a stopped server's transaction logs, and nothing else.

When the disk fills, Neo4j writes part of a transaction, and on its way out that part again. It then refuses the log.
Its own remedy drops all that follows any error, commits included. Here only bytes that hold no commit go, and Neo4j
then checks every transaction that is left against its checksum, as at any start.
"""

import re
import time
from pathlib import Path

from traitgraph_graph.whole_file import written_whole

_KNOWN_FORMAT = b"\x09"
_HEADER_BYTES = 128
_FIRST_NUMBER = slice(_HEADER_BYTES + 18, _HEADER_BYTES + 26)
# A kernel version, the entry's type, the transaction's number, its time in milliseconds, and its checksum.
_COMMIT_ENTRY = re.compile(rb"\x05(?<=[\x01-\x7f].)(?=((.{5})\0{3}(.{6})\0\0.{4}))", re.DOTALL)
_EARLIEST_MILLISECONDS = 1_500_000_000_000
_YEAR_SECONDS = 365 * 24 * 3600


def cut_torn_ends(data: Path, copies: Path) -> list[Path]:
    """End each database's log at its last commit, and return the files in `copies` that hold what was cut."""
    kept = []
    for database in sorted(data.glob("transactions/*/")):
        logs = database.glob("neostore.transaction.db.*")
        newest = max((log for log in logs if log.suffix[1:].isdigit()), key=_number, default=None)
        if newest is None:
            continue
        contents = newest.read_bytes()
        # In another format the commits would go unrecognised, and so be cut.
        if not contents.startswith(_KNOWN_FORMAT) or (end := _end_of_last_commit(contents)) >= len(contents):
            continue
        copies.mkdir(exist_ok=True)
        kept.append(copies / f"{database.name}-log-{_number(newest)}-from-byte-{end}")
        with written_whole(kept[-1]) as draft:
            draft.write_bytes(contents[end:])
        with newest.open("r+b") as file:
            file.truncate(end)
    return kept


def _number(log: Path) -> int:
    return int(log.suffix[1:])


def _end_of_last_commit(log: bytes) -> int:
    """Return where the last commit ends, not counting one that was written a second time.

    An entry counts if it has the next number or a believable time, so that neither damage to an earlier one nor a
    wrong clock hides it. Data that happens to look like a commit can only make less be cut.
    """
    latest = (time.time() + _YEAR_SECONDS) * 1000
    end, seen, next_number = _HEADER_BYTES, set(), int.from_bytes(log[_FIRST_NUMBER], "little")
    for entry in _COMMIT_ENTRY.finditer(log, _HEADER_BYTES):
        number, milliseconds = (int.from_bytes(field, "little") for field in entry.group(2, 3))
        if entry[1] not in seen and (number == next_number or _EARLIEST_MILLISECONDS < milliseconds < latest):
            seen.add(entry[1])
            end, next_number = entry.end(1), number + 1
    return end
