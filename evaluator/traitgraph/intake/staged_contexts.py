"""Holds the contexts of an input on disk, each turn and each long text once."""

import json
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from traitgraph.context import Context, ContextTurn, TurnKind, TurnRecord, backwards, chained, turn_id
from traitgraph.hashing import digest

_SCHEMA = """
CREATE TABLE turns (id TEXT PRIMARY KEY, before TEXT, kind TEXT, text TEXT, tool TEXT, turns_since_call INTEGER);
CREATE TABLE texts (id TEXT PRIMARY KEY, text TEXT);
"""
_CHAINS = """
WITH RECURSIVE wanted (id) AS (
  SELECT value FROM json_each(?) UNION SELECT turns.before FROM turns JOIN wanted USING (id)
) SELECT turns.* FROM turns JOIN wanted USING (id)
"""


class ContextIds(NamedTuple):
    """A context with its long texts left in their own tables."""

    system: str | None
    before: str | None
    after: str | None
    reference: str | None
    tool_definitions: str | None
    size: int
    """One more than the number of its turns."""


class StagedContexts:
    """The tables of a temporary database that hold contexts."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._database.executescript(_SCHEMA)
        self._latest: dict[str, tuple[str, str]] = {}
        """By part, the last text and its id. Most messages have the same as the one before."""

    def keep(self, context: Context) -> ContextIds:
        """Put a context aside, and return what finds it again."""
        return ContextIds(
            self._keep_text("system", context.system),
            self._keep_chain(context.before),
            self._keep_chain(context.after),
            context.reference,
            self._keep_text("tools", context.tool_definitions),
            1 + sum(tip.depth for tip in (context.before, context.after) if tip),
        )

    def extended(self, latest: str | None, said: Sequence[tuple[TurnKind, str | None]]) -> str | None:
        """Add turns to a chain that is held, leaving out those with no text, and return the id of its new end."""
        for kind, text in said:
            if text:
                record = TurnRecord(turn_id(latest, kind, text), latest, kind, text)
                self._keep_turn(record)
                latest = record.id
        return latest

    def whole(self, wanted: Sequence[ContextIds | None]) -> list[Context | None]:
        """Return the contexts that these ids stand for."""
        known = [ids for ids in wanted if ids]
        tips = json.dumps([tip for ids in known for tip in (ids.before, ids.after) if tip])
        turns = chained(map(TurnRecord._make, self._database.execute(_CHAINS, (tips,))))
        long = json.dumps(list({id for ids in known for id in (ids.system, ids.tool_definitions) if id}))
        texts = dict(
            self._database.execute("SELECT * FROM texts WHERE id IN (SELECT value FROM json_each(?))", (long,))
        )

        def context(ids: ContextIds) -> Context:
            return Context(
                system=texts.get(ids.system),
                before=turns.get(ids.before or ""),
                after=turns.get(ids.after or ""),
                reference=ids.reference,
                tool_definitions=texts.get(ids.tool_definitions),
            )

        return [context(ids) if ids else None for ids in wanted]

    def _keep_chain(self, latest: ContextTurn | None) -> str | None:
        for turn in backwards(latest):
            if not self._keep_turn(turn.record):
                break
        return latest.id if latest else None

    def _keep_turn(self, record: TurnRecord) -> bool:
        return bool(self._database.execute("INSERT OR IGNORE INTO turns VALUES (?, ?, ?, ?, ?, ?)", record).rowcount)

    def _keep_text(self, part: str, text: str | None) -> str | None:
        if text is None:
            return None
        if part not in self._latest or self._latest[part][1] != text:
            self._latest[part] = digest(text, 32), text
            self._database.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", self._latest[part])
        return self._latest[part][0]
