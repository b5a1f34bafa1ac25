"""The few whole conversations that a report holds: examples of its problems, and those that failed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from traitgraph.judges.shown import abridged
from traitgraph.queries.conversations import ConversationTurn, described_turns, read_branch
from traitgraph.store.notes import Note
from traitgraph.web.pointers import TurnRemark, indexes_around, remarks_on
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class EmbeddedConversation:
    """A conversation whose turns are on the page, without its system prompt."""

    turns: Sequence[ConversationTurn]
    """All of them, or a stretch of a long conversation."""
    length: int
    opens_at: int | None
    remarks: Sequence[TurnRemark]


def embedded_conversation(store: Store, message: str, note: Note | None, longest: int) -> EmbeddedConversation:
    """Return a message's conversation, to open at a note's turn or else where it went wrong. Long turns are cut."""
    branch = read_branch(store, message)
    remarks = [each for each in remarks_on(branch, [note] if note else []) if each.note is note]
    opens_at = remarks[0].position if remarks else None
    turns = [
        replace(turn, text=abridged(turn.text, longest), arguments=turn.arguments and abridged(turn.arguments, longest))
        for turn in described_turns(branch.turns, indexes_around(opens_at or 1, len(branch.turns)))
    ]
    return EmbeddedConversation(turns=turns, length=len(branch.turns), opens_at=opens_at, remarks=remarks)
