"""The conversation view: speech as Markdown, and each tool call as a block with its result."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypeAlias

from jinja2 import Template
from markupsafe import Markup

from traitgraph.judges.shown import ShownTurn
from traitgraph.queries.conversations import ConversationTurn, described_turns
from traitgraph.web.assets import templates_of
from traitgraph.web.highlights import Highlight, Highlighter
from traitgraph.web.indented import indented
from traitgraph.web.markdown import rendered

TurnAddition: TypeAlias = Callable[[ConversationTurn], str]
"""Returns what to add to a turn. A Jinja macro will do; any text that is no `Markup` is escaped."""


def draw_conversation(
    turns: Sequence[ConversationTurn | ShownTurn],
    *,
    system: str | None = None,
    asides: Mapping[str, object] | None = None,
    focus: int | None = None,
    focus_title: str = "",
    highlights: Mapping[int, Sequence[Highlight]] | None = None,
    beside: TurnAddition | None = None,
    below: TurnAddition | None = None,
    name: str = "",
) -> Markup:
    """Return some turns as HTML. A plain list of `ShownTurn` is numbered from 1, and its calls paired with results.

    `focus` and the keys of `highlights` are positions. `asides` follow the turns, by their titles. `beside` adds to
    a turn's heading, and `below` to its end. Under its `name`, a tab remembers what was unfolded in this view.
    """
    described = [turn for turn in turns if isinstance(turn, ConversationTurn)]
    if len(described) < len(turns):
        described = described_turns([ShownTurn(turn.kind, turn.text) for turn in turns])
    calls = {turn.position for turn in described if turn.kind == "tool_call"}
    results: dict[int | None, list[ConversationTurn]] = {}
    for turn in described:
        if turn.call in calls:
            results.setdefault(turn.call, []).append(turn)
    html = _template().render(
        turns=[turn for turn in described if turn.call not in calls],
        results=results,
        system=system,
        asides={title: str(value) for title, value in (asides or {}).items() if value is not None},
        focus=focus,
        focus_title=focus_title,
        highlights=highlights or {},
        beside=beside,
        below=below,
        name=name,
    )
    return Markup(html)


@cache
def _template() -> Template:
    templates = templates_of(__package__)
    templates.filters |= {"rendered": rendered, "indented": indented, "marked": _marked}
    return templates.get_template("conversation.html")


def _marked(text: str, highlights: Sequence[Highlight]) -> Markup:
    return Highlighter(text, highlights).html(text)
