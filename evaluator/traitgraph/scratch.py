"""Temporary collections on disk, for what would otherwise make memory grow with the store."""

import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property

from traitgraph.errors import InputError

_TEXTS_IN_MEMORY = 10_000


def scratch_database(owner: object) -> sqlite3.Connection:
    """Return a private temporary database, which is removed with its owner."""
    database = sqlite3.connect("", check_same_thread=False)
    weakref.finalize(owner, database.close)
    return database


def out_of_room(error: sqlite3.OperationalError) -> InputError:
    """Return the error to raise when a temporary database cannot take the input."""
    return InputError(f"a temporary file cannot be written ({error}). Point TMPDIR at a larger disk.")


class ScratchSet:
    """A set of texts that remembers their order. The first are held in memory, as most sets stay small."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._first: dict[str, None] = {}
        self._on_disk = 0
        for text in texts:
            self.add(text)

    @cached_property
    def _database(self) -> sqlite3.Connection:
        database = scratch_database(self)
        database.execute("CREATE TABLE texts (text TEXT UNIQUE)")
        return database

    def add(self, text: str) -> bool:
        """Add a text, and say whether it is new."""
        if text in self._first:
            return False
        if len(self._first) < _TEXTS_IN_MEMORY:
            self._first[text] = None
            return True
        try:
            added = self._database.execute("INSERT OR IGNORE INTO texts VALUES (?)", (text,)).rowcount
        except sqlite3.OperationalError as error:
            raise out_of_room(error) from error
        self._on_disk += added
        return bool(added)

    def __contains__(self, text: object) -> bool:
        return text in self._first or bool(
            self._on_disk and self._database.execute("SELECT 1 FROM texts WHERE text = ?", (text,)).fetchone()
        )

    def __iter__(self) -> Iterator[str]:
        yield from list(self._first)
        for (text,) in self._database.execute("SELECT text FROM texts ORDER BY rowid") if self._on_disk else ():
            yield text

    def __len__(self) -> int:
        return len(self._first) + self._on_disk
