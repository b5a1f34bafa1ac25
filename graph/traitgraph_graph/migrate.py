"""Bring a store up to date with the numbered files of `traitgraph_migrations`."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files

from traitgraph_graph.errors import StoreError
from traitgraph_graph.store import Store, T, Transaction, statement


@dataclass(frozen=True)
class Migration:
    """One numbered file of Cypher that changes a store's schema or data."""

    number: int
    name: str
    text: str

    @property
    def checksum(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    @property
    def steps(self) -> list[str]:
        """The file's statements, in order.

        Neo4j refuses schema and data in one transaction, so each step runs alone and must be repeatable.
        """
        return [step for step in re.split(r";[ \t]*\n", self.text) if step.strip()]


def shipped() -> list[Migration]:
    """Return the migrations of this release, in order."""
    found = [
        Migration(int(file.name.partition("_")[0]), file.name, file.read_text(encoding="utf-8"))
        for file in files("traitgraph_migrations").iterdir()
        if file.name.endswith(".cypher")
    ]
    return sorted(found, key=lambda migration: migration.number)


def pending(store: Store) -> list[Migration]:
    """Return the migrations that the store lacks. Only reads, so a store that is refused is left untouched."""
    known = {migration.number: migration for migration in shipped()}
    for row in store.read("migrations/ledger"):
        migration = known.pop(row["number"], None)
        if migration is None:
            raise StoreError(
                f"this store was written by a newer traitgraph (it has migration {row['name']}). "
                "Nothing was changed. Upgrade traitgraph to open it."
            )
        if migration.checksum != row["checksum"]:
            raise StoreError(
                f"migration {migration.name} is not the one that was applied to this store. "
                "Nothing was changed. Reinstall traitgraph."
            )
    return list(known.values())


def migrate(store: Store) -> list[Migration]:
    """Apply what is pending, and return what this call applied."""
    if not pending(store):
        return []

    def apply_pending() -> list[Migration]:
        due = pending(store)
        for migration in due:
            for step in migration.steps:
                _run_alone(store, step)
            store.write("migrations/record", number=migration.number, name=migration.name, checksum=migration.checksum)
        return due

    return under_migration_lock(store, apply_pending)


def under_migration_lock(store: Store, work: Callable[[], T]) -> T:
    """Run `work` once no other client is migrating or restoring, and keep others from that meanwhile."""
    _create_lock_key(store)

    def under_lock(lock: Transaction) -> T:
        # The lock is an open transaction, so the server releases it when its holder dies.
        lock.write("migrations/lock")
        return work()

    return store.transact(under_lock)


def _create_lock_key(store: Store) -> None:
    try:
        _run_alone(store, statement("migrations/lock_key"))
    except StoreError:
        # Two first uses at once can both find the constraint absent. The loser's second try finds it there.
        _run_alone(store, statement("migrations/lock_key"))


def _run_alone(store: Store, cypher: str) -> None:
    if "IN TRANSACTIONS" in cypher:
        # A step that commits as it goes cannot be inside a transaction of ours.
        list(store.query(cypher, {}, write=True))
    else:
        store.transact(lambda transaction: transaction.run_text(cypher, {}))
