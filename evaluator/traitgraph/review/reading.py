"""One message inside its conversation, with the wording behind each of its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from traitgraph.context import Context
from traitgraph.judges.protocol import Detection
from traitgraph.judges.shown import Shown, ShownTurn
from traitgraph.queries.show import Evaluation, show
from traitgraph.report.highlights import stretches
from traitgraph.review.browsing import flags_among
from traitgraph.review.outline import TraitWording, wording_of
from traitgraph.review.turns import lay_out
from traitgraph.store.context import PageOfContexts
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.reading.threads import read_thread
from traitgraph.store.reading.wordings import Wordings
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store

_MOST_EARLIER_TURNS = 400


@dataclass(frozen=True, kw_only=True)
class MessageInContext:
    """A message with its scores, and the conversation around it."""

    evaluation: Evaluation
    shown: Shown
    """The whole conversation, whatever the traits see. The prompt is among its `turns`."""
    neighbours: Mapping[int, str]
    """The ids of the other turns that are stored messages, by their distance: -1 is the turn just before."""
    stretches: Sequence[tuple[str, Sequence[Detection]]]
    """The message's text in parts, each with the quotes that cover it."""
    flags: Sequence[str]
    wordings: Mapping[str, TraitWording]
    """By trait, the wording that a judge gave its score under."""


def read_message(view: StoreView, judges: JudgeChoice, abbreviation: str) -> MessageInContext:
    """Return one message in full, inside its conversation."""
    store, rubric, evaluation = view.store, view.rubric, show(view, judges, abbreviation)
    (stored,) = read_evaluations(store, [evaluation.id])
    past, fingerprint = Wordings(store, view.runs), stored.scores.fingerprint
    behind = {name: past.trait_behind(fingerprint(name)) for name in evaluation.traits}
    on_scale = {
        name: score
        for name, trait in rubric.traits.items()
        if fingerprint(name).is_on_scale_of(trait) and (score := stored.scores.score(name)) is not None
    }
    shown, neighbours = _conversation(store, evaluation)
    return MessageInContext(
        evaluation=evaluation,
        shown=shown,
        neighbours=neighbours,
        stretches=stretches(
            evaluation.content, [one for each in evaluation.traits.values() for one in each.detections]
        ),
        flags=flags_among(rubric, on_scale),
        wordings={name: wording_of(*found) for name, found in behind.items() if found},
    )


def _conversation(store: Store, evaluation: Evaluation) -> tuple[Shown, dict[int, str]]:
    thread = read_thread(store, evaluation.id)
    stored = PageOfContexts(store, [each.id for each in thread])
    contexts = {each.id: stored.of(each.id) or Context() for each in thread}
    turns, ids = lay_out(thread, list(contexts.values()))
    here = next(at for at, id in ids.items() if id == evaluation.id)
    before, context = turns[:here], contexts[evaluation.id]
    if (left_out := here - _MOST_EARLIER_TURNS) > 1:
        before[:left_out] = [ShownTurn("gap", f"{left_out:,} earlier turns are left out.")]
    has_calls = bool(context.before and context.before.recent_tools_hash)
    shown = Shown(
        content=evaluation.content,
        evidence=None if has_calls else evaluation.evidence,
        system=context.system,
        turns=before,
        after=turns[here + 1 :],
        reference=context.reference,
    )
    return shown, {at - here: id for at, id in ids.items() if at != here and at >= left_out}
