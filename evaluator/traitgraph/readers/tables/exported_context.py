"""A message's context as a JSON Lines export holds it. Writing and reading are exact inverses."""

from collections.abc import Mapping
from typing import get_args

from traitgraph.context import Context, ContextTurn, TurnKind, in_order
from traitgraph.readers.tables.layout import EXPORT_CONTEXT
from traitgraph.readers.values import storable
from traitgraph.readers.values.reading import BadRecord, quoted


def context_as_json(context: Context) -> dict[str, object]:
    """Return a context as plain values, with its turns oldest first."""
    before, after = (
        [{"kind": turn.kind, "text": turn.text} for turn in in_order(tip)] for tip in (context.before, context.after)
    )
    return {"system": context.system, "before": before, "after": after, "reference": context.reference}


def context_from_json(cell: object) -> Context:
    """Return the context that `context_as_json` wrote. Raises `BadRecord` for anything else."""
    if not isinstance(cell, Mapping):
        raise _malformed(cell)
    system, reference = (None if cell.get(key) is None else _text(cell[key]) for key in ("system", "reference"))
    return Context(
        system=system, before=_chain(cell.get("before")), after=_chain(cell.get("after")), reference=reference
    )


def _chain(turns: object) -> ContextTurn | None:
    if not isinstance(turns, list | None):
        raise _malformed(turns)
    latest = None
    for turn in turns or ():
        if not isinstance(turn, Mapping) or turn.get("kind") not in get_args(TurnKind):
            raise _malformed(turn)
        latest = ContextTurn(turn["kind"], _text(turn.get("text")), latest)
    return latest


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise _malformed(value)
    return storable.well_formed(value)


def _malformed(value: object) -> BadRecord:
    return BadRecord(f"{EXPORT_CONTEXT} holds {quoted(value)}, which is not what an export writes there")
