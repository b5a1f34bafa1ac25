"""Holds all of the input on disk before anything is stored, so that a bad file leaves the store as it was."""

import hashlib
import json
import pickle
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from traitgraph.context import Context, ContextTurn, TurnKind, TurnRecord, backwards, chained, turn_id
from traitgraph.hashing import digest
from traitgraph.intake.clashes import count_clash
from traitgraph.intake.counts import Intake, count_read
from traitgraph.message import Message, MissingReply
from traitgraph.progress import OnProgress
from traitgraph.readers import ReadItem
from traitgraph.scratch import out_of_room, scratch_database
from traitgraph.store.selecting import PAGE

_PAGE_BYTES = 16 * 10**6
_SCHEMA = """
CREATE TABLE messages (id TEXT UNIQUE, follows TEXT, rank INTEGER, turns INTEGER, body BLOB);
CREATE INDEX followers ON messages (follows) WHERE follows IS NOT NULL;
CREATE TABLE turns (id TEXT PRIMARY KEY, before TEXT, kind TEXT, text TEXT);
CREATE TABLE systems (id TEXT PRIMARY KEY, text TEXT);
CREATE TABLE gaps (id TEXT PRIMARY KEY, body BLOB);
"""
# Of two copies, the one with more text wins, then the one with more scores, then the one with more context.
_TAKE_IF_FULLER = "UPDATE messages SET rank = ?3, turns = ?4, body = ?5 WHERE id = ?1 AND (?3, ?4) > (rank, turns)"
_FOLLOW_THE_ONE_BEFORE = "UPDATE messages SET follows = (SELECT follows FROM messages WHERE id = ?1) WHERE follows = ?1"
_MESSAGES = """
SELECT body, EXISTS (SELECT 1 FROM messages AS later WHERE later.follows = messages.id AND later.id <> messages.id)
FROM messages ORDER BY rowid
"""
_CHAINS = """
WITH RECURSIVE wanted (id) AS (
  SELECT value FROM json_each(?) UNION SELECT turns.before FROM turns JOIN wanted USING (id)
) SELECT turns.* FROM turns JOIN wanted USING (id)
"""


class _ContextIds(NamedTuple):
    """A context with its long texts left in their own tables."""

    system: str | None
    before: str | None
    after: str | None
    reference: str | None


@dataclass(frozen=True, slots=True)
class StagedMessage:
    """A message of the input."""

    message: Message
    followed: bool
    """Whether another message of the input follows it."""


class StagedMessages:
    """The input's distinct messages, in a private temporary file and not in memory."""

    def __init__(self, items: Iterable[ReadItem], on_progress: OnProgress) -> None:
        self.intake = Intake()
        self.traits: set[str] = set()
        """The traits for which the input brings scores."""
        self._database = scratch_database(self)
        self._database.executescript(_SCHEMA)
        self._ids = hashlib.sha256()
        self._mend: Callable[[Message], Message] = lambda message: message
        self._latest_system: tuple[str, str] | None = None
        for item in items:
            count_read(self.intake, item)
            try:
                if isinstance(item, Message):
                    self._add(item)
                elif isinstance(item, MissingReply):
                    self._database.execute("INSERT OR IGNORE INTO gaps VALUES (?, ?)", (item.id, pickle.dumps(item)))
            except sqlite3.OperationalError as error:
                raise out_of_room(error) from None
            if self.intake.read % PAGE == 1:
                on_progress("Reading", self.intake.read, None)
        on_progress("Reading", self.intake.read, self.intake.read)
        self.count: int = self._database.execute("SELECT count(*) FROM messages").fetchone()[0]

    @property
    def key(self) -> str:
        """A hash of the input's ids."""
        return self._ids.hexdigest()

    def pages(self) -> Iterator[list[StagedMessage]]:
        """Yield the messages in the order of the input, a page at a time."""
        page: list[tuple[Message, _ContextIds | None, bool]] = []
        size = 0
        for body, followed in self._database.execute(_MESSAGES):
            message, ids = pickle.loads(body)
            page.append((message, ids, bool(followed)))
            size += len(body)
            if len(page) == PAGE or size > _PAGE_BYTES:
                yield self._with_contexts(page)
                page, size = [], 0
        if page:
            yield self._with_contexts(page)

    def __iter__(self) -> Iterator[StagedMessage]:
        return (staged for page in self.pages() for staged in page)

    def ids(self) -> Iterator[str]:
        """Yield the messages' ids in the order of the input."""
        return (id for (id,) in self._database.execute("SELECT id FROM messages ORDER BY rowid"))

    def gaps(self) -> Iterator[MissingReply]:
        """Yield the input's empty replies and crashed trials."""
        return (pickle.loads(body) for (body,) in self._database.execute("SELECT body FROM gaps ORDER BY rowid"))

    def links(self) -> Iterator[list[tuple[str, str]]]:
        """Yield pairs of a message's id and that of the one it follows, a page at a time."""
        rows = self._database.execute("SELECT id, follows FROM messages WHERE follows IS NOT NULL AND follows <> id")
        while page := rows.fetchmany(PAGE):
            yield page

    def leave_out(self, ids: Collection[str], mend: Callable[[Message], Message]) -> list[Message]:
        """Take these messages out of the input and return them. From now on, each of the rest goes through `mend`."""
        left_out = [self._whole(body) for body in self._bodies(ids)]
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
        return left_out

    def followed_elsewhere(self) -> Iterator[str]:
        """Yield the ids of the messages that the input follows on from, but does not hold."""
        outside = (
            "SELECT DISTINCT follows FROM messages WHERE follows NOT IN (SELECT id FROM messages) AND follows > ''"
        )
        return (id for (id,) in self._database.execute(outside))

    def _add(self, message: Message) -> None:
        self.traits.update(message.scores)
        self._ids.update(message.id.encode())
        context, ids, turns = message.context, None, 0
        if context:
            before = self._keep_chain(context.before) or self._earlier_rows(message.follows)
            ids = _ContextIds(
                self._keep_system(context.system), before, self._keep_chain(context.after), context.reference
            )
            turns = 1 + sum(tip.depth for tip in (context.before, context.after) if tip)
        body = pickle.dumps((replace(message, context=None) if context else message, ids))
        row = (message.id, message.follows, len(message.content) * 10_000 + len(message.scores), turns, body)
        if not self._database.execute("INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?, ?)", row).rowcount:
            (first,) = self._bodies([message.id])
            if first[0].source == message.source or not count_clash(
                self.intake, message, self._whole(first), {}, Path()
            ):
                self._database.execute(_TAKE_IF_FULLER, row)

    def _bodies(self, ids: Iterable[str]) -> list[tuple[Message, _ContextIds | None]]:
        wanted = "SELECT body FROM messages WHERE id IN (SELECT value FROM json_each(?))"
        return [pickle.loads(body) for (body,) in self._database.execute(wanted, (json.dumps(list(ids)),))]

    def _whole(self, body: tuple[Message, _ContextIds | None]) -> Message:
        return self._with_contexts([(*body, False)])[0].message

    def _keep_chain(self, latest: ContextTurn | None) -> str | None:
        for turn in backwards(latest):
            if not self._keep_turn(turn.record):
                break
        return latest.id if latest else None

    def _keep_turn(self, record: TurnRecord) -> bool:
        return bool(self._database.execute("INSERT OR IGNORE INTO turns VALUES (?, ?, ?, ?)", record).rowcount)

    def _keep_system(self, text: str | None) -> str | None:
        if text is None:
            return None
        if self._latest_system is None or self._latest_system[1] != text:
            self._latest_system = digest(text, 32), text
            self._database.execute("INSERT OR IGNORE INTO systems VALUES (?, ?)", self._latest_system)
        return self._latest_system[0]

    def _earlier_rows(self, follows: str | None) -> str | None:
        """Make a table row's history of the row that it follows: that one's own history, prompt and reply."""
        found = follows and self._database.execute("SELECT body FROM messages WHERE id = ?", (follows,)).fetchone()
        if not found:
            return None
        earlier, ids = pickle.loads(found[0])
        latest: str | None = ids and ids.before
        said: list[tuple[TurnKind, str | None]] = [("user", earlier.prompt), ("assistant", earlier.content)]
        for kind, text in said:
            if text:
                record = TurnRecord(turn_id(latest, kind, text), latest, kind, text)
                self._keep_turn(record)
                latest = record.id
        return latest

    def _with_contexts(self, page: Sequence[tuple[Message, _ContextIds | None, bool]]) -> list[StagedMessage]:
        known = [ids for _, ids, _ in page if ids]
        tips = json.dumps([tip for ids in known for tip in (ids.before, ids.after) if tip])
        turns = chained(map(TurnRecord._make, self._database.execute(_CHAINS, (tips,))))
        wanted = json.dumps([ids.system for ids in known if ids.system])
        systems = dict(
            self._database.execute("SELECT * FROM systems WHERE id IN (SELECT value FROM json_each(?))", (wanted,))
        )

        def context(ids: _ContextIds, *, followed: bool) -> Context:
            after = None if followed else turns.get(ids.after or "")
            return Context(
                system=systems.get(ids.system), before=turns.get(ids.before or ""), after=after, reference=ids.reference
            )

        return [
            StagedMessage(
                self._mend(replace(message, context=context(ids, followed=followed))) if ids else message, followed
            )
            for message, ids, followed in page
        ]
