"""Shows a model a conversation with a number on each turn, and checks the turn and the quote that it names."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from traitgraph.context import ContextTurn
from traitgraph.judges.checking import locate
from traitgraph.judges.llm.sections import TURN_TAGS, tagged
from traitgraph.judges.shown import shortened

HOW_TO_READ = """\
The user turn holds the conversation. Each turn stands between two tags that give its number and who it is from (user, \
agent, and call and result for the agent's tools), and that end in the same code. A gap marks turns left out."""


class NumberedTurns(NamedTuple):
    """Some turns as a request shows them."""

    sections: list[str]
    texts: dict[int, str]
    """Of the turns that are shown, by their positions from 1."""


def numbered(turns: Sequence[ContextTurn], visible: Sequence[int]) -> NumberedTurns:
    """Return the turns at these indexes, each under its position among all, with a gap if they are too long."""
    cut = shortened([turns[at] for at in visible])
    gap = next((at for at, turn in enumerate(cut) if turn.kind == "gap"), len(cut))
    placed = [(visible[at if at < gap else at - len(cut)] + 1, turn) for at, turn in enumerate(cut)]
    return NumberedTurns(
        [tagged("gap" if turn.kind == "gap" else f"{at}.{TURN_TAGS[turn.kind]}", turn.text) for at, turn in placed],
        {at: turn.text for at, turn in placed if turn.kind != "gap"},
    )


def turn_and_quote(texts: Mapping[int, str], said: Any) -> tuple[int, str] | None:
    """Return the `turn` and the `quote` of an answer, if that turn was shown and holds the quote."""
    try:
        quote = locate(said["quote"], texts[said["turn"]])
    except (KeyError, TypeError, AttributeError):
        return None
    return (int(said["turn"]), quote) if quote else None
