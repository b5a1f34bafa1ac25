"""A temporary database, for what must be remembered about an input that may be larger than memory."""

import hashlib
import os
import pickle
import sqlite3
from collections.abc import Sequence
from itertools import count
from typing import Any

from traitgraph.scratch import out_of_room, scratch_database

_NONCE_BYTES = 8


class Scratch:
    """A private SQLite file, which is made on first use and is gone with this object."""

    def __init__(self, *, encrypts: bool = True) -> None:
        self._encrypts = encrypts
        self._database: sqlite3.Connection | None = None
        self._key, self._nonces = os.urandom(32), count()

    def run(self, statement: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        """Run one statement, and return its cursor. Raises `InputError` if the disk is full."""
        if self._database is None:
            self._database = scratch_database(self)
            self._database.executescript(
                "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000"
            )
        try:
            return self._database.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise out_of_room(error) from None

    def one(self, statement: str, values: Sequence[object] = ()) -> Any:
        """Return the first column of a query's first row, or `None` if it has no rows."""
        row = self.run(statement, values).fetchone()
        return row and row[0]

    def sealed(self, value: object) -> bytes:
        """Return a value as bytes, which only this object can read back if it `encrypts`.

        Ids are made from raw text, so it must wait here with its secrets, and none of them may reach the disk.
        """
        nonce = next(self._nonces).to_bytes(_NONCE_BYTES)
        return nonce + self._masked(nonce, pickle.dumps(value))

    def unsealed(self, body: bytes) -> Any:
        """Return the value that `sealed` was given."""
        return pickle.loads(self._masked(body[:_NONCE_BYTES], body[_NONCE_BYTES:]))

    def _masked(self, nonce: bytes, data: bytes) -> bytes:
        if not self._encrypts:
            return data
        mask = hashlib.shake_128(self._key + nonce).digest(len(data))
        return (int.from_bytes(data) ^ int.from_bytes(mask)).to_bytes(len(data))
