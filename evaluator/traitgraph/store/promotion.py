"""Applies updates: stores their judgments, and promotes the scores that no other run has overtaken."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from traitgraph.rubric.derived import Derivation
from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.material import Seen
from traitgraph.store.editor import Editor, LockedEvaluation, edit
from traitgraph.store.judgments import Judgment, read_judgments
from traitgraph.store.updates import EvaluationUpdate
from traitgraph_graph.store import Store


@dataclass
class Committed:
    """What one transaction did."""

    promoted: int = 0
    messages: int = 0
    """Those on which the run set a score for the first time."""
    overtaken: int = 0
    """Scores that were not promoted because another run, or a change to the message, got there first."""


def commit(store: Store, updates: Sequence[EvaluationUpdate], derivations: Sequence[Derivation]) -> Committed:
    """Apply, in one transaction, updates that all belong to one run."""
    run = updates[0].run

    def work(editor: Editor) -> Committed:
        committed = Committed()
        new = {update.judgment.id: update.judgment for update in updates if update.judgment}
        named = [(update.evaluation, each.judgment) for update in updates for each in update.promote.values()]
        judgments = new | read_judgments(editor.transaction, (pair for pair in named if pair[1] not in new))
        for update in updates:
            if node := editor.nodes.get(update.evaluation):
                _apply(update, node, judgments, committed)
        committed.messages = sum(run not in node.promoted_by for node in editor.nodes.values() if node.new_edges)
        return committed

    return edit(store, (update.evaluation for update in updates), work, derivations, run)


def _apply(
    update: EvaluationUpdate, node: LockedEvaluation, judgments: Mapping[str, Judgment], committed: Committed
) -> None:
    if update.judgment and not node.add_judgment(update.judgment):
        return
    by_judgment: dict[tuple[str, Seen], dict[str, Fingerprint]] = defaultdict(dict)
    for trait, each in update.promote.items():
        if node.scores.run(trait) == each.expected_run and node.still_shows(trait, update.text_hash, each.seen):
            by_judgment[each.judgment, each.seen][trait] = each.fingerprint
            committed.promoted += 1
        else:
            committed.overtaken += 1
    for (id, seen), fingerprints in by_judgment.items():
        node.promote(judgments[id], fingerprints, run=update.run, text_hash=update.text_hash, seen=seen)
