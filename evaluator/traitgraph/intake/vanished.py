"""Finds the stored messages that their file no longer gives, as after a misreading of it was put right."""

from pathlib import Path

from traitgraph.intake.clashes import UNNAMED_SOURCES, stored_name
from traitgraph.intake.staging import StagedMessages
from traitgraph.store.selecting import all_of, in_conversation_order
from traitgraph_graph.store import Store

_IDS_KEPT = 1000


def count_vanished(staged: StagedMessages, store: Store | None, root: Path) -> None:
    """Count in the intake the stored messages that are from the input's files, and are not in the input."""
    intake = staged.intake
    sources = [stored_name(file.source, root) for file in intake.files if file.source not in UNNAMED_SOURCES]
    if store is None or not sources:
        return
    # A watched log is rotated, and its earlier messages are no mistake.
    for id in in_conversation_order(store, all_of({"sources": sources}, where="e.watch IS NULL")):
        if not staged.has(id):
            intake.vanished += 1
            if intake.vanished <= _IDS_KEPT:
                intake.vanished_ids.append(id)
