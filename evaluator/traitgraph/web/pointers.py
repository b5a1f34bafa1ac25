"""Where the judge and people point in a conversation, and so which of its turns to show first."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from traitgraph.queries.conversations import StoredBranch
from traitgraph.store.notes import Note
from traitgraph.transcript import transcript_of
from traitgraph.web.highlights import Highlight

MOST_TURNS = 80
"""How many turns of a longer conversation are shown at once."""
_LEAD_UP = 30


@dataclass(frozen=True, kw_only=True)
class TurnRemark:
    """What is said of one turn: that a trait went wrong there, or a note."""

    position: int
    text: str
    quote: str | None
    trait: str | None = None
    note: Note | None = None


def remarks_on(branch: StoredBranch, notes: Iterable[Note]) -> list[TurnRemark]:
    """Return what is said of a branch's turns: where it went wrong, and then the notes, the weightiest first."""
    last, positions = branch.end.message, {each["id"]: at + 1 for at, each in branch.by_index.items()}
    # Of a conversation that was stored without its context, a judge has read only the last exchange.
    unread = 0 if last.context else len(branch.turns) - len(transcript_of(last).turns)
    remarks = [
        TurnRemark(position=each.position + unread, text=each.why or "", quote=each.quote, trait=each.trait)
        for each in branch.end.locations
    ]
    for note in sorted(
        notes, key=lambda note: (not note.changed_outcome, note.position is None, (note.by and note.position) or 0)
    ):
        if note.message in positions:
            position = note.position + (0 if note.by else unread) if note.position else positions[note.message]
            position = max(1, min(position, len(branch.turns)))
            remarks.append(TurnRemark(position=position, text=note.text, quote=note.quote, note=note))
    return remarks


def quotes_of(remarks: Sequence[TurnRemark]) -> Mapping[int, list[Highlight]]:
    """Return the words that some remarks quote, by their turns' positions."""
    quotes: dict[int, list[Highlight]] = {}
    for each in remarks:
        if each.quote:
            quotes.setdefault(each.position, []).append(Highlight(each.quote, each.trait or "a note"))
    return quotes


def indexes_around(position: int, turns: int) -> range:
    """Return the indexes of all of a conversation's turns or, if it is long, of those around one."""
    start = max(0, min(position - 1 - _LEAD_UP, turns - MOST_TURNS))
    return range(start, min(turns, start + MOST_TURNS))
