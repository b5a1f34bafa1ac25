"""What a rater is shown of a message: all that the sample's traits see, and neither a score nor an agent."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from traitgraph.context import Context, ContextTurn, backwards
from traitgraph.judges.shown import Shown, ShownTurn, shown_in
from traitgraph.queries.conversations import ConversationTurn, described_turns
from traitgraph.rubric.material import VisibleParts, view_of
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.transcript import transcript_of

_ENOUGH_TO_KNOW = 1000
"""A turn that was shortened keeps at least this much of its start."""


@dataclass(frozen=True, kw_only=True)
class BlindConversation:
    """A message among the turns that its traits see, as `draw_conversation` takes it."""

    turns: Sequence[ConversationTurn]
    position: int
    """That of the message."""
    system: str | None
    asides: Mapping[str, object]


def shown_to_raters(rubric: Rubric, traits: Iterable[Trait], evaluation: StoredEvaluation) -> Shown:
    """Return all that any of these traits sees of a message."""
    views = [view_of(rubric, trait) for trait in traits]
    parts = tuple(sorted({part for view in views for part in view.parts}))
    everything = VisibleParts(parts, evidence=any(view.evidence for view in views))
    message = evaluation.with_context() if parts else evaluation.message
    return shown_in(everything, message, with_digest=rubric.uses_evidence)


def laid_out(shown: Shown, evaluation: StoredEvaluation) -> BlindConversation:
    """Return what is shown of a message as one run of turns, with its prompt among them."""
    message = evaluation.with_context() if shown.turns or shown.after else evaluation.message
    context, transcript = message.context or Context(), transcript_of(message)
    before = _with_prompt(_as_stored(shown.turns, context.before), shown.prompt)
    own = [transcript.turns[at] for at in transcript.own]
    return BlindConversation(
        turns=described_turns([*before, *own, *_as_stored(shown.after, context.after)]),
        position=len(before) + 1,
        system=shown.system,
        asides={"Tool calls, in brief": shown.evidence or None, "Reference answer": shown.reference, **shown.meta},
    )


def _as_stored(turns: Sequence[ShownTurn], latest: ContextTurn | None) -> list[ContextTurn | ShownTurn]:
    """Give shown turns back what the store knows of them: a call's tool, and which call a result answers."""
    stored, found = backwards(latest), list[ContextTurn | ShownTurn]()
    for turn in reversed(turns):
        start = turn.text[:_ENOUGH_TO_KNOW]
        alike = (each for each in stored if each.kind == turn.kind and each.text[:_ENOUGH_TO_KNOW] == start)
        same = None if turn.kind == "gap" else next(alike, None)
        found.append(turn if same is None else same if same.text == turn.text else same.retold(turn.text, None))
    return found[::-1]


def _with_prompt(turns: list[ContextTurn | ShownTurn], prompt: str | None) -> list[ContextTurn | ShownTurn]:
    """Put a message's prompt among the turns before it, ahead of the last tool calls, unless it is there already."""
    asked = next((turn.text.strip() for turn in reversed(turns) if turn.kind == "user"), None)
    if not prompt or (asked and (prompt.endswith(asked) or prompt in asked)):
        return turns
    at = len(turns) - sum(1 for _ in takewhile(lambda turn: turn.kind.startswith("tool"), reversed(turns)))
    return [*turns[:at], ShownTurn("user", prompt), *turns[at:]]
