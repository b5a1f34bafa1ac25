"""Temporary collections on disk, for what would otherwise make memory grow with the store."""

import sqlite3
import weakref
from collections.abc import Iterable, Iterator

from traitgraph.errors import InputError


def scratch_database(owner: object) -> sqlite3.Connection:
    """Return a private temporary database, which is removed with its owner."""
    database = sqlite3.connect("", check_same_thread=False)
    weakref.finalize(owner, database.close)
    return database


def out_of_room(error: sqlite3.OperationalError) -> InputError:
    """Return the error to raise when a temporary database cannot take the input."""
    return InputError(f"a temporary file cannot be written ({error}). Point TMPDIR at a larger disk.")


class ScratchSet:
    """A set of texts that remembers their order."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._database = scratch_database(self)
        self._database.execute("CREATE TABLE texts (text TEXT UNIQUE)")
        self._size = 0
        for text in texts:
            self.add(text)

    def add(self, text: str) -> bool:
        """Add a text, and say whether it is new."""
        try:
            added = self._database.execute("INSERT OR IGNORE INTO texts VALUES (?)", (text,)).rowcount
        except sqlite3.OperationalError as error:
            raise out_of_room(error) from error
        self._size += added
        return bool(added)

    def __contains__(self, text: object) -> bool:
        return bool(self._size and self._database.execute("SELECT 1 FROM texts WHERE text = ?", (text,)).fetchone())

    def __iter__(self) -> Iterator[str]:
        for (text,) in self._database.execute("SELECT text FROM texts ORDER BY rowid"):
            yield text

    def __len__(self) -> int:
        return self._size
