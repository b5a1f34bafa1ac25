"""Picks out of a message and its context what one call may see, and shortens what is too long."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, takewhile
from math import ceil
from typing import Literal

from traitgraph.context import Context, ContextTurn, TurnKind, in_order, tools_since_prompt
from traitgraph.message import Message, MetaValue
from traitgraph.rubric.material import VisibleParts

LONGEST_TEXT = 100_000
"""In characters, for any one turn, system prompt, reference or column."""
LONGEST_CONVERSATION = 200_000
"""In characters, for all the turns on one side of the message."""
_STEP = 75_000
"""How far the gap in a growing conversation moves at once. Between steps each call can read the last one's cache."""


@dataclass(frozen=True, slots=True)
class ShownTurn:
    """One turn of a conversation. A `gap` stands for turns that were left out for length."""

    kind: TurnKind | Literal["gap"]
    text: str


@dataclass(frozen=True, kw_only=True)
class Shown:
    """All that a call's traits see of a message. What they do not see is empty."""

    content: str
    prompt: str | None = None
    evidence: str | None = None
    system: str | None = None
    turns: Sequence[ShownTurn] = ()
    """The turns before the message, oldest first."""
    after: Sequence[ShownTurn] = ()
    """The turns after the message, for a trait of the whole conversation."""
    reference: str | None = None
    meta: Mapping[str, MetaValue] = field(default_factory=dict)
    shortened: bool = False
    """Whether some context was too long, and has a marked gap."""


def shown_in(view: VisibleParts, message: Message, *, with_digest: bool, whole: bool = False) -> Shown:
    """Return what a view sees. `with_digest` shows evidence even beside whole calls; `whole` cuts nothing."""
    if not view.parts:
        return Shown(content=message.content, prompt=message.prompt, evidence=message.evidence if with_digest else None)
    context, cutter = message.context or Context(), _Cutter(whole=whole)
    has_calls = bool(context.before and context.before.recent_tools_hash)
    with_tools = "all_tools" in view.parts
    turns: list[ContextTurn] = []
    if "history" in view.parts:
        turns = [turn for turn in in_order(context.before) if with_tools or not turn.is_tool]
    elif "tools" in view.parts:
        turns = tools_since_prompt(context.before)
    after = in_order(context.after) if "ending" in view.parts else []
    columns = {name: message.meta[name] for name in view.columns if name in message.meta}
    return Shown(
        content=message.content,
        prompt=message.prompt,
        evidence=message.evidence if with_digest or (view.evidence and not has_calls) else None,
        system=context.system and cutter.text(context.system) if "system" in view.parts else None,
        turns=cutter.turns(turns, in_steps="history" in view.parts and "ending" not in view.parts),
        after=cutter.turns([turn for turn in after if with_tools or not turn.is_tool]),
        reference=context.reference and cutter.text(context.reference) if "reference" in view.parts else None,
        meta={name: cutter.text(value) if isinstance(value, str) else value for name, value in columns.items()},
        shortened=cutter.has_cut,
    )


def prompt_beside_turns(shown: Shown) -> str | None:
    """Return the prompt, unless the turns show it already as the last thing that the user said."""
    asked_last = next((turn.text for turn in reversed(shown.turns) if turn.kind == "user"), None)
    return None if shown.prompt == asked_last else shown.prompt


def abridged(text: str, longest: int) -> str:
    """Return a text, or its start and its end with a marked gap."""
    if len(text) <= longest:
        return text
    half = longest // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"


def shortened(turns: Sequence[ContextTurn]) -> list[ShownTurn]:
    """Return the turns of a whole conversation, with a gap in the middle if they are too long."""
    return _Cutter(whole=False).turns(turns)


class _Cutter:
    """Keeps the start and the end of what is too long, and remembers whether anything was."""

    def __init__(self, *, whole: bool) -> None:
        self.has_cut = False
        self._whole = whole

    def text(self, text: str) -> str:
        if self._whole or len(text) <= LONGEST_TEXT:
            return text
        self.has_cut = True
        # With room for the mark, so that one turn always fits its half of a conversation.
        return abridged(text, LONGEST_TEXT - 100)

    def turns(self, turns: Sequence[ContextTurn], *, in_steps: bool = False) -> list[ShownTurn]:
        shown = [ShownTurn(turn.kind, self.text(turn.text)) for turn in turns]
        if self._whole or sum(len(turn.text) for turn in shown) <= LONGEST_CONVERSATION:
            return shown
        self.has_cut = True
        first, last = _fitting(shown), _fitting(shown[::-1])
        last = (in_steps and _after_whole_steps(shown[first:])) or last
        gap = ShownTurn("gap", f"[{len(shown) - first - last:,} turns left out]")
        return [*shown[:first], gap, *shown[len(shown) - last :]]


def _fitting(turns: Sequence[ShownTurn]) -> int:
    """Return how many of the first turns fit in half a conversation's room."""
    sizes = accumulate(len(turn.text) for turn in turns)
    return sum(1 for _ in takewhile(lambda size: size <= LONGEST_CONVERSATION // 2, sizes))


def _after_whole_steps(turns: Sequence[ShownTurn]) -> int:
    """Return how many of the last turns are left by the fewest steps that make them fit, or 0 if that is too little."""
    starts = list(accumulate((len(turn.text) for turn in turns), initial=0))
    left_out = ceil((starts[-1] - LONGEST_CONVERSATION // 2) / _STEP) * _STEP
    first_kept = bisect_left(starts, left_out)
    return len(turns) - first_kept if starts[-1] - starts[first_kept] >= LONGEST_CONVERSATION // 10 else 0
