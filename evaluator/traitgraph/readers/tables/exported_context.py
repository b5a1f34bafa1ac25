"""Messages' contexts as a JSON Lines export holds them. Writing and reading are exact inverses.

A conversation's turns, system prompt and tool definitions are written once, each with a label. Its later rows name
those by their labels, under `continues`, `system_id` and `tool_definitions_id`. A row may also hold all of its context.
"""

from collections.abc import Callable, Iterator, Mapping
from itertools import takewhile
from typing import get_args

from traitgraph.context import Context, ContextTurn, TurnKind, backwards, in_order
from traitgraph.hashing import digest
from traitgraph.readers.tables.layout import EXPORT_CONTEXT
from traitgraph.readers.values import storable
from traitgraph.readers.values.json_values import as_object, as_text, objects
from traitgraph.readers.values.reading import BadRecord, Reading, Record, Rejected, quoted

_TEXTS = ("system", "tool_definitions")
_LABEL = 16


class ContextWriter:
    """Writes the contexts of rows that come a conversation at a time. No row depends on another conversation's."""

    def __init__(self) -> None:
        self._conversation: object = None
        self._written: set[str] = set()

    def write(self, context: Context, conversation: object) -> dict[str, object]:
        """Return a context as plain values, without what an earlier row of the same conversation holds."""
        if conversation != self._conversation:
            self._conversation, self._written = conversation, set()
        cell: dict[str, object] = {}
        for name in _TEXTS:
            label = (text := getattr(context, name)) and digest(text)
            cell[name] = None if label in self._written else text
            if label:
                cell[f"{name}_id"] = label
                self._written.add(label)
        new = list(takewhile(lambda turn: turn.id not in self._written, backwards(context.before)))[::-1]
        self._written.update(turn.id for turn in new)
        if known := new[0].before if new else context.before:
            cell["continues"] = known.id[:_LABEL]
        cell["before"] = [{"id": turn.id[:_LABEL], **_as_json(turn)} for turn in new]
        return cell | {"after": list(map(_as_json, in_order(context.after))), "reference": context.reference}


def _as_json(turn: ContextTurn) -> dict[str, object]:
    known = {"tool": turn.tool, "turns_since_call": turn.turns_since_call}
    return {"kind": turn.kind, "text": turn.text} | {key: value for key, value in known.items() if value}


class _Missing(Exception):
    """Says that no row of the file has some label."""


class ContextReader:
    """Reads the contexts of one export. `again` gives its rows once more, for when they are out of order."""

    def __init__(self, reading: Reading, again: Callable[[], Iterator[Record | Rejected]]) -> None:
        self._reading, self._again = reading, again
        self._has_table = self._has_read_ahead = False
        self._turns: dict[str, ContextTurn] = {}
        """By label, those of the conversation at hand."""

    def read(self, cell: object) -> Context | None:
        """Return the context that `ContextWriter` wrote, or `None` if it needs a row that is not in the file.

        Raises `BadRecord` for a cell that holds anything else.
        """
        if not isinstance(cell, Mapping):
            raise _malformed(cell)
        self._keep_labelled(cell)
        try:
            system, tool_definitions = (self._text_under(name, cell) for name in _TEXTS)
            start = self._chain_up_to(as_text(cell.get("continues")))
        except _Missing:
            self._reading.notice("some rows get no context, as earlier rows of their conversations were taken out")
            return None
        return Context(
            system=system,
            before=self._chain(cell.get("before"), start),
            after=self._chain(cell.get("after"), None),
            reference=_optional_text(cell.get("reference")),
            tool_definitions=tool_definitions,
        )

    def _text_under(self, name: str, cell: Mapping[str, object]) -> str | None:
        label = as_text(cell.get(f"{name}_id"))
        return _optional_text(self._labelled(label)[1] if label and cell.get(name) is None else cell.get(name))

    def _chain_up_to(self, label: str) -> ContextTurn | None:
        if not label:
            self._turns = {}
        elif label not in self._turns:
            earlier: dict[str, object] = {}
            self._turns, at = {}, label
            while at:
                if at in earlier:
                    raise _malformed(at)
                before, earlier[at] = self._labelled(at)
                at = before
            self._chain(list(earlier.values())[::-1], None)
        return self._turns.get(label)

    def _chain(self, turns: object, latest: ContextTurn | None) -> ContextTurn | None:
        if not isinstance(turns, list | None):
            raise _malformed(turns)
        for turn in turns or ():
            if not isinstance(turn, Mapping) or turn.get("kind") not in get_args(TurnKind) or turn.get("text") is None:
                raise _malformed(turn)
            back = turn.get("turns_since_call")
            back = back if isinstance(back, int) and 0 < back < 2**31 else None
            text, tool = _optional_text(turn["text"]) or "", _optional_text(turn.get("tool"))
            latest = ContextTurn(turn["kind"], text, latest, tool, back)
            if label := as_text(turn.get("id")):
                self._turns[label] = latest
        return latest

    def _keep_labelled(self, cell: Mapping[str, object]) -> None:
        """Put aside all that has a label in a cell: each text, and each turn with the label of the one before it."""
        scratch, before = self._reading.scratch, as_text(cell.get("continues"))
        if not self._has_table:
            scratch.run("CREATE TABLE IF NOT EXISTS labelled (file, label, body, PRIMARY KEY (file, label))")
            self._has_table = True
        found = [(as_text(cell.get(f"{name}_id")), "", cell.get(name)) for name in _TEXTS]
        for turn in objects(cell.get("before")):
            found.append((label := as_text(turn.get("id")), before, turn))
            before = label
        for label, before, value in found:
            if label and value is not None:
                row = (self._reading.number, storable.well_formed(label), scratch.sealed((before, value)))
                scratch.run("INSERT OR REPLACE INTO labelled VALUES (?, ?, ?)", row)

    def _labelled(self, label: str) -> tuple[str, object]:
        scratch, key = self._reading.scratch, (self._reading.number, storable.well_formed(label))
        while not (body := scratch.one("SELECT body FROM labelled WHERE file = ? AND label = ?", key)):
            if self._has_read_ahead:
                raise _Missing
            self._has_read_ahead = True
            for record in self._again():
                if isinstance(record, Record):
                    self._keep_labelled(as_object(as_object(record.value).get(EXPORT_CONTEXT)))
        found: tuple[str, object] = scratch.unsealed(body)
        return found


def _optional_text(value: object) -> str | None:
    if not isinstance(value, str | None):
        raise _malformed(value)
    return value and storable.well_formed(value)


def _malformed(value: object) -> BadRecord:
    return BadRecord(f"{EXPORT_CONTEXT} holds {quoted(value)}, which is not what an export writes there")
