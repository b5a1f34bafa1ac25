"""The failure modes of some conversations, ranked by the outcomes that they changed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from traitgraph.store.notes import Note, StoredMode, last_messages_by_conversation, read_modes, read_notes
from traitgraph_graph.store import CypherFilter, Store

_EXAMPLES = 2


@dataclass(frozen=True, kw_only=True)
class FailureMode:
    """One behaviour that goes wrong. Its counts are of the conversations that were read: leads, and no rates."""

    name: str
    question: str
    """The answer is yes where it happened."""
    conversations: int
    changed_outcome: int
    """Those of the `conversations` in which it gave the user a wrong, missing or unwanted result."""
    peoples_notes: int
    tools: Sequence[str]
    """Those at which it was noted, the commonest first."""
    examples: Sequence[Note]
    is_new: bool
    """Whether this run found it."""


def ranked_modes(notes: Iterable[Note], modes: Iterable[StoredMode], run: str | None = None) -> list[FailureMode]:
    """Return the modes that these notes show, those that changed the most outcomes first."""
    by_mode: defaultdict[str, list[Note]] = defaultdict(list)
    for note in sorted(notes, key=lambda note: (not note.changed_outcome, len(note.modes))):
        for name in note.modes:
            by_mode[name].append(note)
    found = [_summed_up(mode, by_mode[mode.name], run) for mode in modes if mode.name in by_mode]
    return sorted(found, key=lambda each: (-each.changed_outcome, -each.conversations, each.name))


def modes_of_selection(store: Store, within: CypherFilter) -> list[FailureMode]:
    """Return the ranked modes of the conversations that have a selected message."""
    if not (modes := read_modes(store)):
        return []
    selected = dict(last_messages_by_conversation(store, within))
    return ranked_modes((note for note in read_notes(store) if note.conversation in selected), modes)


def _summed_up(mode: StoredMode, notes: Sequence[Note], run: str | None) -> FailureMode:
    first: dict[str, Note] = {}
    for note in notes:
        first.setdefault(note.conversation, note)
    return FailureMode(
        name=mode.name,
        question=mode.question,
        conversations=len(first),
        changed_outcome=sum(bool(note.changed_outcome) for note in first.values()),
        peoples_notes=sum(bool(note.by) for note in notes),
        tools=[tool for tool, _ in Counter(note.tool for note in notes if note.tool).most_common()],
        examples=list(first.values())[:_EXAMPLES],
        is_new=mode.run == run,
    )
