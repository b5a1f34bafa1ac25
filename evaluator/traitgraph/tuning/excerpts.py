"""What the proposer is shown of a message: what the judge saw, abridged."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from traitgraph.judges.llm.sections import TURN_TAGS
from traitgraph.judges.shown import Shown, ShownTurn, abridged, prompt_beside_turns

_LONGEST_MESSAGE = 3_000
_LONGEST_CONTEXT = 1_200
_LONGEST_TURN = 500
_MOST_TURNS = 12


class TaggedText(NamedTuple):
    """One text, and the name of the tag that it goes in."""

    tag: str
    text: str


def excerpts_of(shown: Shown, held_out: Collection[str]) -> list[TaggedText]:
    """Return a message and its context in order, without any turn whose text is that of a `held_out` message.

    Rows of a table can repeat each other in their history although nothing marks them as one conversation.
    """

    def context(tag: str, text: str | None) -> list[TaggedText]:
        return [TaggedText(tag, abridged(text, _LONGEST_CONTEXT))] if text else []

    def turns(some: Sequence[ShownTurn]) -> list[TaggedText]:
        if len(some) > _MOST_TURNS:
            gap = ShownTurn("gap", f"[{len(some) - _MOST_TURNS:,} turns left out]")
            some = [*some[:2], gap, *some[2 - _MOST_TURNS :]]
        kept = (ShownTurn("gap", "[1 turn left out]") if each.text in held_out else each for each in some)
        return [TaggedText(TURN_TAGS[each.kind], abridged(each.text, _LONGEST_TURN)) for each in kept]

    prompt = prompt_beside_turns(shown)
    return [
        *context("system", shown.system),
        *turns(shown.turns),
        *context("prompt", None if prompt in held_out else prompt),
        *context("evidence", shown.evidence),
        *context("reference", shown.reference),
        *(each for name, value in shown.meta.items() for each in context(f"data.{name}", str(value))),
        TaggedText("message", abridged(shown.content, _LONGEST_MESSAGE)),
        *turns(shown.after),
    ]
