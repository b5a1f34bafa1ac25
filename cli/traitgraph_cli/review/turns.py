"""Groups a conversation's turns for the page, with each run of tool calls as one fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from traitgraph import ShownTurn


@dataclass(frozen=True)
class TurnGroup:
    """One turn of speech, or tool calls and results that follow each other."""

    distance: int
    """Of its first turn from the message: -1 is the turn just before."""
    turns: Sequence[ShownTurn]

    @property
    def is_tools(self) -> bool:
        return _is_tool(self.turns[0])


def folded(turns: Sequence[ShownTurn], first_distance: int) -> list[TurnGroup]:
    """Return the turns in groups."""
    groups = []
    for is_tools, run in groupby(enumerate(turns, first_distance), key=lambda each: _is_tool(each[1])):
        numbered = list(run)
        if is_tools:
            groups.append(TurnGroup(numbered[0][0], [turn for _, turn in numbered]))
        else:
            groups += [TurnGroup(distance, [turn]) for distance, turn in numbered]
    return groups


def _is_tool(turn: ShownTurn) -> bool:
    return turn.kind in ("tool_call", "tool_result")
