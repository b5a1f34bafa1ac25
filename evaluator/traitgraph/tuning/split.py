"""Splits labelled messages by conversation into a part to learn from and a part to test on.

A conversation's side follows from its id alone. There is no seed to vary, and new labels move no old one.

A message is held out when the hash is odd, unless a tuning of that trait has learned from it.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from math import ceil, sqrt

from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.intake.occurrences import is_held_out
from traitgraph.rubric.model import Trait
from traitgraph.tuning.examples import Example

FEWEST_MESSAGES = 20
FEWEST_CONVERSATIONS = 10
"""Like `FEWEST_MESSAGES`, in each part."""
MOST_TO_LEARN_FROM = 200
MOST_HELD_OUT = 500


@dataclass(frozen=True)
class Split:
    """The two parts, each in an order that depends on its messages alone."""

    learning: Sequence[Example]
    held_out: Sequence[Example]


def split(examples: Iterable[Example], learned_before: Collection[str] = ()) -> Split:
    """Return the two parts. Equal messages never stand on both sides.

    `learned_before` are the ids that an earlier tuning learned from, which can never again be a fair test.
    """
    ordered = sorted(examples, key=lambda each: digest(["order", each.id]))
    seen = {each.material for each in ordered if each.id in learned_before}
    held_out = [each for each in ordered if is_held_out(each.conversation) and each.material not in seen]
    secret = {each.material for each in held_out}
    learning = [each for each in ordered if not is_held_out(each.conversation) and each.material not in secret]
    return Split(learning[:MOST_TO_LEARN_FROM], held_out[:MOST_HELD_OUT])


def refuse_too_few(parts: Split, trait: Trait) -> None:
    """Raise an error that says how many more labels it takes, unless both parts have enough."""
    sides = (parts.learning, parts.held_out)
    conversations = [len({each.conversation for each in side}) for side in sides]
    messages_short = FEWEST_MESSAGES - min(map(len, sides))
    conversations_short = FEWEST_CONVERSATIONS - min(conversations)
    if messages_short > 0 or conversations_short > 0:
        # Half of the new ones fall on the side that is short, and some more allow for bad luck.
        on_average = 2 * max(messages_short, conversations_short)
        more = ceil(on_average + 2 * sqrt(on_average))
        have = (
            f"{len(parts.learning):,} labelled messages to learn from and {len(parts.held_out):,} held out, "
            f"in {conversations[0]:,} and {conversations[1]:,} conversations"
            if any(sides)
            else "no label on a selected message that the judge can be asked about"
        )
        raise InputError(
            f"too few labels: {trait.name} has {have}. Each part needs {FEWEST_MESSAGES} messages from "
            f"{FEWEST_CONVERSATIONS} conversations, so label about {more} more, in other conversations: "
            f"`traitgraph sample labels.xlsx --size {more} --traits {trait.name}`, "
            "then `traitgraph calibrate labels.xlsx`."
        )
    for side, called in zip(sides, ("to learn from", "that is held out"), strict=True):
        if len({each.label for each in side}) == 1:
            raise InputError(
                f"every label of {trait.name} in the part {called} is {trait.scale.word_for(side[0].label)}, so a "
                "wording that always says so would look perfect. Label some messages that deserve another answer."
            )
