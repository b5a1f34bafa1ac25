"""A temporary database, for what must be remembered about an input that may be larger than memory."""

import sqlite3
from collections.abc import Sequence
from typing import Any

from traitgraph.scratch import out_of_room, scratch_database


class Scratch:
    """A private SQLite file, which is made on first use and is gone with this object."""

    def __init__(self) -> None:
        self._database: sqlite3.Connection | None = None

    def run(self, statement: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        """Run one statement, and return its cursor. Raises `InputError` if the disk is full."""
        if self._database is None:
            self._database = scratch_database(self)
            self._database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000")
        try:
            return self._database.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise out_of_room(error) from None

    def one(self, statement: str, values: Sequence[object] = ()) -> Any:
        """Return the first column of a query's first row, or `None` if it has no rows."""
        row = self.run(statement, values).fetchone()
        return row and row[0]
