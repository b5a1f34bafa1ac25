"""Write what a database holds now to a file. Unlike a copy of Neo4j's files, it has no trace of what was deleted."""

import gzip
import hashlib
import logging
import re
from pathlib import Path

from traitgraph_graph.backup_file import OWN_LABEL, header_line, item_line
from traitgraph_graph.errors import StoreError
from traitgraph_graph.room import require_room
from traitgraph_graph.store import Row, Store
from traitgraph_graph.whole_file import written_whole

log = logging.getLogger("traitgraph")

_TRIES = 4
_BYTES_BETWEEN_ROOM_CHECKS = 2**20


def write_backup(store: Store, file: Path, *, everything: bool) -> None:
    """Write traitgraph's nodes and relationships to `file`, as they were at one moment. `everything` adds all others.

    The file appears whole or not at all, and only its owner can read it.
    """
    if file.exists():
        file.chmod(0o600)  # Its replacement takes over its mode.
    with written_whole(file) as draft:
        draft.chmod(0o600)
        _copy_until_consistent(store, draft, everything=everything)
    if not everything and (links := count_outside_links(store)):
        log.warning("Relationships between traitgraph's nodes and other nodes are not in the backup (%d).", links)


def count_outside_links(store: Store) -> int:
    """Return how many relationships join one of traitgraph's nodes to someone else's."""
    return int(store.read("backup/outside_links", own_label=OWN_LABEL)[0]["links"])


def read_schema(store: Store) -> list[Row]:
    """Return the database's constraints and indexes, each with its `name`, `labels` and the `cypher` that makes it."""
    return store.read("backup/constraints") + store.read("backup/indexes")


def has_own_label(labels: list[str]) -> bool:
    """Return whether these labels, of a node or of a constraint, make it traitgraph's."""
    return any(re.fullmatch(OWN_LABEL, label) for label in labels)


def _copy_until_consistent(store: Store, draft: Path, *, everything: bool) -> None:
    """Copy the database until a copy is known to be of one moment.

    Neo4j has no snapshots: a long read sees commits that come meanwhile. So a copy counts only if nothing was
    committed while it was made, or if it equals the one before, as when the commits were to other people's nodes.
    """
    previous = None
    for _ in range(_TRIES):
        before = store.last_commit()
        digest = _copy(store, draft, everything=everything)
        if store.last_commit() == before or digest == previous:
            return
        previous = digest
    raise StoreError(
        "the store kept changing while it was read, so no backup was written. "
        "Let the command that is writing finish (`traitgraph runs` shows it), then try again."
    )


def _copy(store: Store, draft: Path, *, everything: bool) -> bytes:
    """Write one copy of the database over `draft`, and return a digest of its contents."""
    digest, unchecked = hashlib.sha256(), 0
    schema = [rule for rule in read_schema(store) if everything or has_own_label(rule["labels"])]
    require_room(draft.parent)
    with draft.open("wb") as file, gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) as lines:
        lines.write(header_line(schema))
        for row in store.stream_once("backup/contents", everything=everything, own_label=OWN_LABEL):
            labels = row["item"].get("labels", ())
            if "TgRestore" in labels:
                raise StoreError("a restore began while the store was read, so no backup was written. Try again.")
            line = item_line(row["item"], row["values"], row["times"])
            # A run renews its lease every second, even while it only waits.
            if "TgLease" not in labels:
                digest.update(line)
            unchecked += lines.write(line)
            if unchecked > _BYTES_BETWEEN_ROOM_CHECKS:
                require_room(draft.parent)
                unchecked = 0
    return digest.digest()
