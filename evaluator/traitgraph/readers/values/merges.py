"""Notices rows that become one message although they differ, such as the same reply under two variants."""

from collections import Counter
from collections.abc import Mapping

from traitgraph.readers.values.scratch import Scratch

_NAMED = 3


class Merges:
    """The rows of one file that have the id of an earlier row, in any file of the input, and differ from it."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch, self._has_table = scratch, False
        self.count = 0
        self.examples: list[str] = []
        self.columns: Counter[str] = Counter()
        """How often each column differed."""
        self.naming: set[str] = set()
        """Those of the columns that hold short texts, and so may name a variant."""

    def watch(self, message_id: str, source: str, where: str, others: Mapping[str, object]) -> None:
        """Note a row. `others` are its values that are no part of the id, by column."""
        if not self._has_table:
            self._scratch.run("CREATE TABLE IF NOT EXISTS rows_seen (id TEXT PRIMARY KEY, body BLOB)")
            self._has_table = True
        body = self._scratch.sealed((source, where, others))
        if self._scratch.run("INSERT OR IGNORE INTO rows_seen VALUES (?, ?)", (message_id, body)).rowcount:
            return
        first_body = self._scratch.one("SELECT body FROM rows_seen WHERE id = ?", (message_id,))
        first_source, first_where, first_others = self._scratch.unsealed(first_body)
        # Another file may well have other columns, and the same rows.
        shared = (
            {**first_others, **others} if first_source == source else [key for key in others if key in first_others]
        )
        if differing := [column for column in shared if first_others.get(column) != others.get(column)]:
            self.count += 1
            self.columns.update(differing)
            self.naming.update(key for key in differing if isinstance(name := others.get(key), str) and len(name) < 80)
            if len(self.examples) < _NAMED:
                elsewhere = "" if first_source == source else f" of {first_source}"
                self.examples.append(f"{where} with {first_where}{elsewhere}")
