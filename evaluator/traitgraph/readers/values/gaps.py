"""Collects a file's gaps: the places where a reply should be, and none is."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from traitgraph.message import GapCause, Message, MissingReply
from traitgraph.readers.values import ids
from traitgraph.readers.values.scratch import Scratch
from traitgraph.redactor import Redactor

_PLACES_NAMED = 3
_ERROR_CHARACTERS = 300
_WORDING: dict[GapCause, tuple[str, str]] = {
    "empty": ("1 reply is empty or holds nothing but thinking", "replies are empty or hold nothing but thinking"),
    "error": ("1 trial ended in an error", "trials ended in an error"),
}


class Gaps:
    """The gaps of one file. They wait on disk to be handed over, since a file may hold nothing else."""

    def __init__(self, scratch: Scratch, file: int, redactor: Redactor) -> None:
        self._scratch, self._file, self._redactor, self.are_waiting = scratch, file, redactor, False
        self._counts: Counter[GapCause] = Counter()
        self._places: dict[GapCause, list[str]] = {}

    def __len__(self) -> int:
        return self._counts.total()

    def add(self, where: str, blank: Message, error: str | None = None) -> None:
        """Note that a reply is missing. `blank` is its message but for the text, and `error` what the file blames."""
        self._make_tables()
        alike = (self._file, ids.global_id("gap", blank.id, blank.agent or "", blank.trial_key or ""))
        occurrence = 1 + (self._scratch.one("SELECT count FROM gaps_seen WHERE file = ? AND id = ?", alike) or 0)
        self._scratch.run("REPLACE INTO gaps_seen VALUES (?, ?, ?)", (*alike, occurrence))
        gap = MissingReply.in_place_of(
            blank, id=ids.global_id(alike[1], str(occurrence)), cause="error" if error else "empty"
        )
        if error:
            gap = replace(gap, meta={"error": self._redactor.text(error)[:_ERROR_CHARACTERS], **gap.meta})
        self.keep(where, gap)

    def keep(self, where: str, gap: MissingReply) -> None:
        """Note a gap that has its id already, as one from an export does."""
        self._make_tables()
        self._scratch.run("INSERT INTO gaps VALUES (?, ?)", (self._file, self._scratch.sealed(gap)))
        self.are_waiting = True
        self._counts[gap.cause] += 1
        if len(places := self._places.setdefault(gap.cause, [])) < _PLACES_NAMED:
            places.append(where)

    def take(self) -> Iterator[MissingReply]:
        """Yield the gaps that have not been taken yet."""
        if self.are_waiting:
            self.are_waiting = False
            for (body,) in self._scratch.run("SELECT body FROM gaps WHERE file = ? ORDER BY rowid", (self._file,)):
                yield self._scratch.unsealed(body)
            self._scratch.run("DELETE FROM gaps WHERE file = ?", (self._file,))

    def notices(self) -> Iterator[str]:
        """Yield a notice for each cause, with the count and the first places."""
        for cause, count in self._counts.items():
            one, many = _WORDING[cause]
            places = "; ".join([*dict.fromkeys(self._places[cause]), *["and more"] * (count > _PLACES_NAMED)])
            yield f"{one if count == 1 else f'{count:,} {many}'} ({places})"

    def _make_tables(self) -> None:
        if not self._counts:
            self._scratch.run("CREATE TABLE IF NOT EXISTS gaps (file INTEGER, body BLOB)")
            self._scratch.run("CREATE TABLE IF NOT EXISTS gaps_seen (file, id, count, PRIMARY KEY (file, id))")
