"""Applies updates: stores their judgments, and promotes the scores that no other run has overtaken."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from traitgraph.rubric.derived import Derivation
from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.material import ENDS_LATER, Seen
from traitgraph.store.judgments import UNATTACHED, Judgment, read_judgments, unattached_judgments
from traitgraph.store.updates import EvaluationUpdate, ScoreToPromote
from traitgraph.store.writing.editor import Editor, LockedEvaluation, edit
from traitgraph_graph.store import Store


@dataclass
class Committed:
    """What one transaction did."""

    imported: int = 0
    """Scores that came with a file. `promoted` and `messages` leave them out."""
    promoted: int = 0
    messages: set[str] = field(default_factory=set)
    """The ids of the messages that got a score."""
    conversations: set[str] = field(default_factory=set)
    """The ids of those that got a score of their conversation."""
    not_applicable: int = 0
    """Answers that took no judge, as the message lacks what the trait sees. `promoted` leaves them out too."""
    overtaken: int = 0
    """Scores that were not promoted because another run, or a change to the message, got there first."""


def commit(store: Store, updates: Sequence[EvaluationUpdate], derivations: Sequence[Derivation]) -> Committed:
    """Apply, in one transaction, updates that all belong to one run."""

    def work(editor: Editor) -> Committed:
        new = {update.judgment.id for update in updates if update.judgment}
        named = ((update.evaluation, each.judgment) for update in updates for each in update.promote.values())
        earlier = read_judgments(editor.transaction, (pair for pair in named if pair[1] not in new))
        for judgment in (each.judgment for each in updates if each.judgment and each.judgment.purpose in UNATTACHED):
            _add_unattached(judgment, editor)
        return _apply_updates(editor.nodes, updates, earlier)

    return edit(store, (update.evaluation for update in updates), work, derivations, updates[0].run)


def _add_unattached(judgment: Judgment, editor: Editor) -> None:
    """Add a judgment unless it is there, as it is when a kill came between storing it and clearing the spool."""
    stored = unattached_judgments(editor.transaction, [judgment.sent_hash or ""])
    if all(each.id != judgment.id for each in stored):
        editor.unattached.append(judgment)


def _apply_updates(
    nodes: Mapping[str, LockedEvaluation], updates: Sequence[EvaluationUpdate], earlier: Mapping[str, Judgment]
) -> Committed:
    """Edit the nodes as one run's updates say. `earlier` has, by id, the stored judgments that they promote."""
    committed = Committed()
    judgments = {update.judgment.id: update.judgment for update in updates if update.judgment} | dict(earlier)
    for update in updates:
        node = nodes.get(update.evaluation)
        if node is None or (update.judgment and update.judgment.purpose in UNATTACHED):
            continue
        if (restamping := node.restamping).new_by_old:
            update = restamping.of_late(update)
            judgments |= {update.judgment.id: update.judgment} if update.judgment else {}
        if update.judgment and not node.add_judgment(update.judgment):
            continue
        promoted = _promote(update, node, judgments)
        committed.overtaken += len(update.promote) - len(promoted)
        if update.judgment and update.judgment.purpose == "import":
            committed.imported += len(promoted)
            continue
        for each in (each for each in promoted if each.seen != ENDS_LATER):
            if judgments[each.judgment].is_for_lack:
                committed.not_applicable += 1
                continue
            committed.promoted += 1
            committed.messages.add(update.evaluation)
            if any(part.startswith("ending=") for part in each.seen):
                committed.conversations.add(update.evaluation)
    return committed


def _promote(
    update: EvaluationUpdate, node: LockedEvaluation, judgments: Mapping[str, Judgment]
) -> list[ScoreToPromote]:
    """Promote those of an update's scores that nothing has overtaken, and return them."""
    by_judgment: dict[tuple[str, Seen], dict[str, Fingerprint]] = defaultdict(dict)
    for trait, each in update.promote.items():
        if node.scores.run(trait) == each.expected_run and node.still_shows(trait, update.text_hash, each.seen):
            by_judgment[each.judgment, each.seen][trait] = each.fingerprint
    for (id, seen), fingerprints in by_judgment.items():
        node.promote(judgments[id], fingerprints, run=update.run, text_hash=update.text_hash, seen=seen)
    return [update.promote[trait] for fingerprints in by_judgment.values() for trait in fingerprints]
