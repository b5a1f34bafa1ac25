"""Replace the store in a running database with a backup, so that a failure or a kill at any point loses nothing.

A store is too large for one transaction. So the old nodes are hidden, the new ones are loaded with a mark, and one
small write decides for the new. Before that write, tidying up brings back the old store; after it, it deletes it.
"""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from traitgraph_graph import backup_file
from traitgraph_graph.backup import count_outside_links, has_own_label, read_schema
from traitgraph_graph.errors import StoreError
from traitgraph_graph.migrate import pending, under_migration_lock
from traitgraph_graph.store import Row, Store, Transaction

log = logging.getLogger("traitgraph")

_ITEMS_AT_ONCE = 2_000
_BYTES_AT_ONCE = 2 * 2**20
_SCHEMA_STATEMENT = re.compile(r"CREATE (CONSTRAINT|\w+ INDEX) ")


def restore_backup(store: Store, file: Path, schema: list[Row], *, everything: bool) -> None:
    """Replace traitgraph's nodes with those in a backup. `everything` also loads the other nodes that it may hold.

    `schema` is what `checked_schema` returned for the file. The store is left at the backup's level of migration.
    """

    def replace_store() -> None:
        _tidy_up(store)
        links = count_outside_links(store)
        try:
            store.write("backup/begin")
            store.write("backup/create_key")
            while store.transact(_hide_some):
                pass
            items = backup_file.items(file)
            for page in _pages(items if everything else _only_own(items)):
                store.transact(partial(_load, page))
            pending(store)  # Refuses the backup of a newer traitgraph.
            _create_schema(store, [rule for rule in schema if everything or has_own_label(rule["labels"])])
            store.transact(partial(_advance, "loaded"))
        except BaseException:
            # If the server is gone, the next command that reaches it does this.
            with suppress(StoreError):
                _tidy_up(store)
            raise
        _tidy_up(store)
        if links:
            log.warning("Relationships from other nodes to the replaced store went with it (%d).", links)

    under_migration_lock(store, replace_store)


def settle_restore(store: Store) -> None:
    """Wait for a restore that is at work, and tidy up after one that was killed."""
    if store.read("backup/state"):
        log.info("Waiting for a restore to end, or tidying up after one that was cut short.")
        under_migration_lock(store, partial(_tidy_up, store))


def _tidy_up(store: Store) -> None:
    """Keep the new store if all of it was loaded, and else the old. This can be cut short and run again."""
    states = store.transact(partial(_states_after, "abandoned"))
    if not states:
        return
    loaded = states == ["loaded"]
    for step in ("backup/delete_old", "backup/unmark_new") if loaded else ("backup/delete_new", "backup/reveal_old"):
        while store.write(step, limit=_ITEMS_AT_ONCE)[0]["changed"]:
            pass
    store.write("backup/drop_key")
    store.write("backup/end")


def _states_after(state: str, transaction: Transaction) -> list[str]:
    return [row["state"] for row in transaction.write("backup/advance", state=state)]


def _advance(state: str, transaction: Transaction) -> None:
    """Put the restore in this state, unless another command has taken it for dead."""
    if _states_after(state, transaction) != [state]:
        raise StoreError("the restore lost its lock on the database. The old store is kept. Try again.")


def _hide_some(transaction: Transaction) -> int:
    _advance("loading", transaction)
    rows = transaction.write("backup/hide_old", own_label=backup_file.OWN_LABEL, limit=10 * _ITEMS_AT_ONCE)
    return int(rows[0]["changed"])


def _load(page: list[Row], transaction: Transaction) -> None:
    _advance("loading", transaction)
    nodes, relationships = (page, []) if "node" in page[0] else ([], page)
    if transaction.write("backup/load", nodes=nodes, relationships=relationships)[0]["created"] != len(page):
        raise StoreError("the backup has a relationship without its nodes. The old store is kept. Use another copy.")


def _create_schema(store: Store, schema: list[Row]) -> None:
    present = {rule["name"] for rule in read_schema(store)}
    for rule in schema:
        # The file may be a stranger's, so it does not get to run any other Cypher.
        if not _SCHEMA_STATEMENT.match(rule["cypher"]):
            raise StoreError(f"the backup's {rule['name']} is no constraint or index. The old store is kept.")
        if rule["name"] not in present:
            list(store.query(rule["cypher"], {}, write=True))


def _only_own(items: Iterable[tuple[Row, int]]) -> Iterator[tuple[Row, int]]:
    """Leave out the nodes that a user added to a private store, with their relationships, and say so."""
    others: set[str] = set()
    for item, size in items:
        if "node" in item and not has_own_label(item["labels"]):
            others.add(item["node"])
        elif item.get("from") not in others and item.get("to") not in others:
            yield item, size
    if others:
        log.warning(
            "The backup's nodes that are not traitgraph's were left out of this shared server (%d). "
            "A restore with NEO4J_URI unset loads them too.",
            len(others),
        )


def _pages(items: Iterable[tuple[Row, int]]) -> Iterator[list[Row]]:
    """Group items into pages of bounded size, each of nodes alone or of relationships alone."""
    page: list[Row] = []
    page_bytes = 0
    for item, size in items:
        full = len(page) == _ITEMS_AT_ONCE or page_bytes > _BYTES_AT_ONCE
        if page and (full or ("node" in item) != ("node" in page[0])):
            yield page
            page, page_bytes = [], 0
        page.append(item)
        page_bytes += size
    if page:
        yield page
