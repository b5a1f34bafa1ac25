"""One message inside its conversation, with the wording behind each of its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from traitgraph.context import Context
from traitgraph.labels.wording import TraitWording, wording_of
from traitgraph.queries.conversations import ConversationTurn, StoredBranch, described_turns, read_branch
from traitgraph.queries.show import Evaluation, show
from traitgraph.review.browsing import flags_among, scores_on_scale
from traitgraph.rubric.model import Rubric
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.locations import read_branch_ends
from traitgraph.store.reading.conversations import message_in_conversation
from traitgraph.store.reading.listing import read_scores
from traitgraph.store.reading.wordings import Wordings
from traitgraph.store.selecting import resolve
from traitgraph.transcript import transcript_of
from traitgraph.web.highlights import Highlight
from traitgraph.web.pointers import MOST_TURNS, TurnRemark, indexes_around, quotes_of, remarks_on
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class MessageInContext:
    """A message with its scores, and the conversation around it, whatever the traits see."""

    evaluation: Evaluation
    flags: Sequence[str]
    wordings: Mapping[str, TraitWording]
    """By trait, the wording that a judge gave its score under."""
    position: int | None
    """That of the message's own turn."""
    opens_at: int | None
    """The position of the turn to show first. `None` for the start."""
    turns: Sequence[ConversationTurn]
    """All of them, or a stretch of a long conversation."""
    length: int
    """How many turns there are in all."""
    messages: int
    flags_by_turn: Mapping[int, Sequence[str]]
    system: str | None
    asides: Mapping[str, object]
    highlights: Mapping[int, Sequence[Highlight]]
    remarks: Sequence[TurnRemark]
    other_branches: Sequence[str]
    """The ids of their last messages."""


def read_message(
    view: StoreView,
    judges: JudgeChoice,
    abbreviation: str,
    *,
    whole: bool,
    turn: int | None,
    mode: str | None,
    every_turn: bool,
) -> MessageInContext:
    """Return one message in full, inside its conversation. With `whole` it is that conversation's last."""
    store, rubric = view.store, view.rubric
    given = message_in_conversation(store, abbreviation) if whole else resolve(store, abbreviation)
    branch = read_branch(store, given, to_the_end=whole)
    evaluation = show(view, judges, branch.end.message.id if whole else given)
    position = next((at + 1 for at, each in branch.by_index.items() if each["id"] == evaluation.id), None)
    remarks, length = remarks_on(branch, evaluation.notes), len(branch.turns)
    pointed_at = [each for each in remarks if each.note and mode in each.note.modes] or remarks
    opens_at = turn or (next((each.position for each in pointed_at), None) if whole else position)
    indexes = range(length) if every_turn else indexes_around(opens_at or 1, length)
    ids = {at + 1: branch.by_index[at]["id"] for at in indexes if at in branch.by_index}
    nodes = read_scores(store, rubric, list({evaluation.id, *ids.values()}))
    scores = {id: scores_on_scale(rubric, node) for id, node in nodes.items()}
    turns = [_with_scores(each, ids, scores, rubric) for each in described_turns(branch.turns, indexes)]
    past, highlights = Wordings(store, view.runs), dict(quotes_of(remarks))
    (stored,) = read_evaluations(store, [evaluation.id])
    behind = {name: past.trait_behind(stored.scores.fingerprint(name)) for name in evaluation.traits}
    if position:
        highlights[position] = [*highlights.get(position, ()), *_detected(rubric, evaluation)]
    return MessageInContext(
        evaluation=evaluation,
        flags=flags_among(rubric, scores[evaluation.id]),
        wordings={name: wording_of(*found) for name, found in behind.items() if found},
        position=position,
        opens_at=opens_at,
        turns=turns,
        length=length,
        messages=len(branch.rows),
        flags_by_turn={each.position: flags_among(rubric, each.scores) for each in turns},
        system=(branch.end.message.context or Context()).system,
        asides=_asides(branch, evaluation),
        highlights=highlights,
        remarks=remarks,
        other_branches=branch.other_branches,
    )


def _with_scores(
    turn: ConversationTurn, ids: Mapping[int, str], scores: Mapping[str, Mapping[str, float | str]], rubric: Rubric
) -> ConversationTurn:
    if (id := ids.get(turn.position)) is None:
        return turn
    own = {name: score for name, score in scores.get(id, {}).items() if rubric.traits[name].unit == "message"}
    return replace(turn, message=id, scores=own)


def _detected(rubric: Rubric, evaluation: Evaluation) -> list[Highlight]:
    faults = {name for name, trait in rubric.traits.items() if trait.polarity == "negative"}
    detections = (each for trait in evaluation.traits.values() for each in trait.detections)
    return [Highlight(each.quote, each.indicator, each.trait in faults) for each in detections]


def _asides(branch: StoredBranch, evaluation: Evaluation) -> dict[str, object]:
    has_calls = any(turn.is_tool for turn in branch.turns)
    return {
        "Tool calls, in brief": None if has_calls else evaluation.evidence,
        "Reference answer": evaluation.reference,
    }


def turns_of_replies(store: Store, ids: Sequence[str], *, whole: bool) -> dict[str, list[ConversationTurn]]:
    """Return, by id, the turns from each message's prompt to the message, or with `whole` from the start to the end.

    Of more turns than are shown at once, those are the last.
    """
    found = {}
    for message, _ in read_branch_ends(store, ids):
        turns, own = transcript_of(message)
        asked = max((at for at in range(own.start) if turns[at].kind == "user"), default=0)
        start, stop = (0, len(turns)) if whole else (asked, own.stop)
        found[message.id] = described_turns(turns, range(max(start, stop - MOST_TURNS), stop))
    return found
