"""Read all of the input before anything is stored, so that a bad file leaves the store as it was."""

import hashlib
import pickle
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from traitgraph.errors import InputError
from traitgraph.message import Message
from traitgraph.progress import OnProgress
from traitgraph.readers import FileRead, ReadItem, Rejected
from traitgraph.readers.values.absent_agent import noting_absent_agent
from traitgraph.selection import Selection
from traitgraph.store.selecting import PAGE

_PREVIEW = 3
_DAWN = datetime.min.replace(tzinfo=UTC)
_REJECTIONS_KEPT = 1000
_PAGE_BYTES = 16 * 10**6


@dataclass(kw_only=True)
class Intake:
    """What was read from the user's files, and how much of it is new to the store."""

    read: int = 0
    new: int = 0
    known: int = 0
    """Already in the store, or met before in the input."""
    updated: int = 0
    """Known messages that came with more text than before. Their scores go stale."""
    imported: int = 0
    """The scores that came with the input."""
    rejected: int = 0
    rejections: list[Rejected] = field(default_factory=list)
    """The first thousand."""
    files: list[FileRead] = field(default_factory=list)
    preview: list[Message] = field(default_factory=list)


def filtered(items: Iterable[ReadItem], selection: Selection) -> Iterator[ReadItem]:
    """Yield the input without the messages that the filters leave out."""
    if selection.where:
        raise InputError("a Cypher condition selects stored messages, so it cannot filter a file.")
    since, left = selection.since_utc, selection.limit
    for item in items if selection.agent is None else noting_absent_agent(items, selection.agent):
        if not isinstance(item, Message):
            yield item
        elif left != 0 and selection.agent in (None, item.agent) and (not since or since <= (item.created_at or _DAWN)):
            left = left and left - 1
            yield item


class StagedMessages:
    """The input's distinct messages, in a private temporary file and not in memory."""

    def __init__(self, items: Iterable[ReadItem], on_progress: OnProgress) -> None:
        self.intake = Intake()
        self.traits: set[str] = set()
        """Those that have imported scores."""
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute("CREATE TABLE messages (id TEXT UNIQUE, follows TEXT, rank INTEGER, body BLOB)")
        self._ids = hashlib.sha256()
        for item in items:
            self._take(item)
            if self.intake.read % PAGE == 1:
                on_progress("Reading", self.intake.read, None)
        on_progress("Reading", self.intake.read, self.intake.read)
        self.count: int = self._database.execute("SELECT count(*) FROM messages").fetchone()[0]

    @property
    def key(self) -> str:
        """A hash of the input's ids."""
        return self._ids.hexdigest()

    def pages(self) -> Iterator[list[Message]]:
        """Yield the messages in the order of the input, a page at a time."""
        page: list[Message] = []
        size = 0
        for (body,) in self._database.execute("SELECT body FROM messages ORDER BY rowid"):
            page.append(pickle.loads(body))
            size += len(body)
            if len(page) == PAGE or size > _PAGE_BYTES:
                yield page
                page, size = [], 0
        if page:
            yield page

    def __iter__(self) -> Iterator[Message]:
        return (message for page in self.pages() for message in page)

    def links(self) -> Iterator[list[tuple[str, str]]]:
        """Yield pairs of a message's id and that of the one it follows, a page at a time."""
        rows = self._database.execute("SELECT id, follows FROM messages WHERE follows IS NOT NULL AND follows <> id")
        while page := rows.fetchmany(PAGE):
            yield page

    def _take(self, item: ReadItem) -> None:
        intake = self.intake
        if isinstance(item, FileRead):
            intake.files.append(item)
        elif isinstance(item, Rejected):
            intake.rejected += 1
            if intake.rejected <= _REJECTIONS_KEPT:
                intake.rejections.append(item)
        else:
            intake.read += 1
            if intake.read <= _PREVIEW:
                intake.preview.append(item)
            self.traits.update(item.scores)
            self._ids.update(item.id.encode())
            # Of two copies, the one with more text wins, and then the one with more scores.
            self._database.execute(
                "INSERT INTO messages VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE "
                "SET rank = excluded.rank, body = excluded.body WHERE excluded.rank > rank",
                (
                    item.id,
                    item.follows,
                    len(item.content) * 10_000 + len(item.scores),
                    pickle.dumps(replace(item, context=None)),
                ),
            )
