"""Holds all of the input on disk before anything is stored, so that a bad file leaves the store as it was."""

import hashlib
import json
import logging
import pickle
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from traitgraph.intake.clashes import count_clash
from traitgraph.intake.counts import Intake, count_read
from traitgraph.intake.numbering import Numbering
from traitgraph.intake.occurrences import Placed
from traitgraph.intake.staged_contexts import ContextIds, StagedContexts
from traitgraph.message import Message, MissingReply
from traitgraph.progress import OnProgress
from traitgraph.readers import ReadItem
from traitgraph.scratch import out_of_room, scratch_database
from traitgraph.store.selecting import PAGE
from traitgraph_graph.store import Store

log = logging.getLogger("traitgraph")

_PAGE_BYTES = 16 * 10**6
_SCHEMA = """
CREATE TABLE messages (number INTEGER PRIMARY KEY, id TEXT UNIQUE, follows TEXT, unless_deleted TEXT, body BLOB);
CREATE INDEX followers ON messages (follows) WHERE follows IS NOT NULL;
CREATE TABLE held_back (number INTEGER PRIMARY KEY, body BLOB);
CREATE TABLE merged (id TEXT PRIMARY KEY);
CREATE TABLE gaps (id TEXT PRIMARY KEY, body BLOB);
"""
_FOLLOW_THE_ONE_BEFORE = "UPDATE messages SET follows = (SELECT follows FROM messages WHERE id = ?1) WHERE follows = ?1"
_MESSAGES = """
SELECT body, EXISTS (SELECT 1 FROM messages AS later WHERE later.follows = messages.id AND later.id <> messages.id)
FROM messages ORDER BY number
"""
_DELETED = """
SELECT body FROM messages
WHERE id IN (SELECT value FROM json_each(?1)) OR unless_deleted IN (SELECT value FROM json_each(?1))
"""


class _Held(NamedTuple):
    """A message without its context, which is held apart."""

    message: Message
    context: ContextIds | None
    was_merged: bool = False
    ends_now: bool = False

    @property
    def fullness(self) -> tuple[int, int, int]:
        """What decides between two copies: more text, then more scores, then more context."""
        return len(self.message.content), len(self.message.scores), self.context.size if self.context else 0


@dataclass(frozen=True, slots=True)
class StagedMessage:
    """A message of the input."""

    message: Message
    followed: bool
    """Whether another message of the input follows it."""
    was_merged: bool = False
    ends_now: bool = False
    """These two are as in `Placed`."""


class StagedMessages:
    """The input's messages, each occurrence once, in a private temporary file and not in memory.

    With a store, occurrences that it has already get the ids that they have there.
    """

    def __init__(self, items: Iterable[ReadItem], on_progress: OnProgress, store: Store | None = None) -> None:
        self.intake = Intake()
        self.traits: set[str] = set()
        """The traits for which the input brings scores."""
        self._database = scratch_database(self)
        self._database.executescript(_SCHEMA)
        self._contexts, self._numbering = StagedContexts(self._database), Numbering(self._database)
        self._ids = hashlib.sha256()
        self._mend: Callable[[Message], Message] = lambda message: message
        self._scored_twice = 0
        try:
            self._read(items, on_progress)
            self._add_held_back(store, on_progress)
        except sqlite3.OperationalError as error:
            raise out_of_room(error) from None
        self.count: int = self._database.execute("SELECT count(*) FROM messages").fetchone()[0]
        if self._scored_twice:
            log.warning(
                "Rows that repeat an earlier one with other scores (%d) are one message with it, and the first row's "
                "scores count. A column such as `trial` keeps them apart.",
                self._scored_twice,
            )

    @property
    def key(self) -> str:
        """A hash of the input's ids."""
        return self._ids.hexdigest()

    def pages(self, first: int = PAGE) -> Iterator[list[StagedMessage]]:
        """Yield the messages in the order of the input, a page at a time, and no more than `first` on the first."""
        page: list[tuple[_Held, bool]] = []
        size, wanted = 0, min(first, PAGE)
        for body, followed in self._database.execute(_MESSAGES):
            page.append((pickle.loads(body), bool(followed)))
            size += len(body)
            if len(page) == wanted or size > _PAGE_BYTES:
                yield self._with_contexts(page)
                page, size, wanted = [], 0, PAGE
        if page:
            yield self._with_contexts(page)

    def __iter__(self) -> Iterator[StagedMessage]:
        return (staged for page in self.pages() for staged in page)

    def ids(self) -> Iterator[str]:
        """Yield the messages' ids in the order of the input."""
        return (id for (id,) in self._database.execute("SELECT id FROM messages ORDER BY number"))

    def has(self, id: str) -> bool:
        """Say whether the input holds the message with this id."""
        return self._database.execute("SELECT 1 FROM messages WHERE id = ?", (id,)).fetchone() is not None

    def gaps(self) -> Iterator[MissingReply]:
        """Yield the input's empty replies and crashed trials."""
        return (pickle.loads(body) for (body,) in self._database.execute("SELECT body FROM gaps ORDER BY rowid"))

    def links(self) -> Iterator[list[tuple[str, str]]]:
        """Yield pairs of a message's id and that of the one it follows, a page at a time."""
        rows = self._database.execute("SELECT id, follows FROM messages WHERE follows IS NOT NULL AND follows <> id")
        while page := rows.fetchmany(PAGE):
            yield page

    def links_of_merged(self) -> Iterator[list[tuple[str, str | None]]]:
        """Yield the same as `links` for the conversations that the store has as one, first messages included."""
        rows = self._database.execute("SELECT id, follows FROM merged JOIN messages USING (id)")
        while page := rows.fetchmany(PAGE):
            yield page

    def leave_out(self, ids: Collection[str], mend: Callable[[Message], Message]) -> list[Message]:
        """Take these messages, and new occurrences of them, out of the input and return them.

        From now on, each of the rest goes through `mend`.
        """
        bodies = self._database.execute(_DELETED, (json.dumps(list(ids)),)).fetchall()
        left_out = [self._whole(pickle.loads(body)) for (body,) in bodies]
        for id in (message.id for message in left_out):
            self._database.execute(_FOLLOW_THE_ONE_BEFORE, (id,))
            self._database.execute("DELETE FROM messages WHERE id = ?", (id,))
        ended = {message.follows for message in left_out}

        def mended(message: Message) -> Message:
            # What follows such a message in the file belongs to the one that is left out.
            if message.id in ended and message.context:
                message = replace(message, context=replace(message.context, after=None))
            return mend(message)

        self._mend, self.count = mended, self.count - len(left_out)
        self.intake.deleted, self.intake.read = len(left_out), self.intake.read - len(left_out)
        self.intake.preview = [each for each in self.intake.preview if each.id not in ids]
        self.intake.preview_turns = [] if left_out else self.intake.preview_turns
        return left_out

    def followed_elsewhere(self) -> Iterator[str]:
        """Yield the ids of the messages that the input follows on from, but does not hold."""
        outside = (
            "SELECT DISTINCT follows FROM messages WHERE follows NOT IN (SELECT id FROM messages) AND follows > ''"
        )
        return (id for (id,) in self._database.execute(outside))

    def _read(self, items: Iterable[ReadItem], on_progress: OnProgress) -> None:
        for item in items:
            count_read(self.intake, item)
            if isinstance(item, Message):
                self._take(self.intake.read, item)
            elif isinstance(item, MissingReply):
                self._database.execute("INSERT OR IGNORE INTO gaps VALUES (?, ?)", (item.id, pickle.dumps(item)))
            if self.intake.read % PAGE == 1:
                on_progress("Reading", self.intake.read, None)

    def _take(self, number: int, message: Message) -> None:
        self.traits.update(message.scores)
        self._ids.update(message.id.encode())
        held = _Held(message, None)
        if message.context:
            held = _Held(message.with_context(None), self._contexts.keep(message.context))
        if message.record:
            self._numbering.hold(number, message)
            self._database.execute("INSERT INTO held_back VALUES (?, ?)", (number, pickle.dumps(held)))
        else:
            self._add(number, held)
            if message.is_exported:
                self._numbering.note_exported(message)

    def _add_held_back(self, store: Store | None, on_progress: OnProgress) -> None:
        total = self.intake.read
        for placed in self._numbering.places(store, self.traits):
            taken = self._database.execute("DELETE FROM held_back WHERE number = ? RETURNING body", (placed.number,))
            held = _as_placed(pickle.loads(taken.fetchall()[0][0]), placed)
            self._add(placed.number, held, unless_deleted=None if placed.is_stored else held.message.repeats)
            if placed.was_merged:
                self._database.execute("INSERT OR IGNORE INTO merged VALUES (?)", (placed.id,))
        on_progress("Reading", total, total)

    def _add(self, number: int, held: _Held, *, unless_deleted: str | None = None) -> None:
        message = held.message
        if held.context and not held.context.before and (earlier := self._held(message.follows)):
            # A table's row has for its history the row that it follows: that one's own history, prompt and reply.
            start = earlier.context.before if earlier.context else None
            said = self._contexts.extended(
                start, [("user", earlier.message.prompt), ("assistant", earlier.message.content)]
            )
            held = held._replace(context=held.context._replace(before=said))
        row = (number, message.id, message.follows, unless_deleted, body := pickle.dumps(held))
        if self._database.execute("INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?, ?)", row).rowcount:
            return
        first = self._held(message.id)
        assert first
        if first.message.source == message.source:
            self._scored_twice += any(
                first.message.scores.get(name, own) != own for name, own in message.scores.items()
            )
        elif count_clash(self.intake, self._whole(held), self._whole(first), {}, Path()):
            return
        if held.fullness > first.fullness:
            self._database.execute("UPDATE messages SET body = ? WHERE id = ?", (body, message.id))

    def _held(self, id: str | None) -> _Held | None:
        found = id and self._database.execute("SELECT body FROM messages WHERE id = ?", (id,)).fetchone()
        return pickle.loads(found[0]) if found else None

    def _whole(self, held: _Held) -> Message:
        return self._with_contexts([(held, False)])[0].message

    def _with_contexts(self, page: Sequence[tuple[_Held, bool]]) -> list[StagedMessage]:
        wanted = [
            held.context._replace(after=None) if followed and held.context else held.context for held, followed in page
        ]
        return [
            StagedMessage(
                self._mend(held.message.with_context(context)) if context else held.message,
                followed,
                held.was_merged,
                held.ends_now and not followed,
            )
            for (held, followed), context in zip(page, self._contexts.whole(wanted), strict=True)
        ]


def _as_placed(held: _Held, placed: Placed) -> _Held:
    message = held.message
    if (placed.id, placed.conversation, placed.follows) != (message.id, message.conversation, message.follows):
        repeats = None if placed.id == message.id else message.id
        message = replace(
            message, id=placed.id, repeats=repeats, conversation=placed.conversation, follows=placed.follows
        )
    return _Held(message, held.context, placed.was_merged, placed.ends_now)
