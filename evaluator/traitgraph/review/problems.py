"""The failure modes of the whole store, and the notes that none of them holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from traitgraph.queries.modes import FailureMode, ranked_modes
from traitgraph.store.notes import Note, read_modes, read_notes
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class Problems:
    """What `discover` and people have found."""

    modes: Sequence[FailureMode] = ()
    """Those that changed the most outcomes come first."""
    dismissed: Sequence[str] = ()
    loose_notes: Sequence[Note] = ()
    """Those that no mode holds: people's first, and then those that changed an outcome."""


def problems(store: Store | None) -> Problems:
    """Return the problems. A project with no store yet has none."""
    if store is None:
        return Problems()
    notes, modes = read_notes(store), read_modes(store)
    loose = [note for note in notes if not note.has_mode]
    return Problems(
        modes=ranked_modes(notes, modes),
        dismissed=[mode.name for mode in modes if mode.dismissed],
        loose_notes=sorted(loose, key=lambda note: (not note.by, not note.changed_outcome)),
    )
