"""One conversation in full."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from traitgraph_cli.render import discovery
from traitgraph_cli.render.words import answer, count, excerpt, short
from traitgraph_cli.terminal import Part, line, notice, say

if TYPE_CHECKING:
    from traitgraph import Conversation, ConversationTurn

_LONGEST_RESULT = 1000
_LONGEST_DETAIL = 200


def conversation(shown: "Conversation", remarks: Mapping[str, str] | None = None) -> None:
    """Print a conversation. `remarks`, by a message's id, stand in the place of its scores."""
    line((shown.id, "bold cyan"))
    about = {"agent": ", ".join(shown.agents), "case": shown.case, "source": shown.source, **shown.meta}
    for name, value in {**about, "system prompt": shown.system, "reference": shown.reference}.items():
        if value not in (None, ""):
            say((f"{name}: ", "dim"), excerpt(str(value), _LONGEST_DETAIL), hang=2)
    for turn in shown.turns:
        line()
        _turn(turn, shown, remarks)
    for name, trait in shown.traits.items():
        line()
        cut = "  judged with the middle of the conversation left out" * trait.shortened
        where = f"  went wrong at turn {trait.went_wrong_at}" if trait.went_wrong_at else ""
        line((name, "bold"), f" {answer(trait.score, shown.types[name], 4)}", (where + cut, "yellow"))
        if trait.explanation:
            say(trait.explanation, indent=2)
    if any(len(turn.text) > _LONGEST_RESULT for turn in shown.turns if turn.kind == "tool_result"):
        notice("Long results are cut short. `traitgraph show ID --conversation --json` gives them whole.")
    for ids, what in ((shown.other_branches, "other branch"), (shown.namesakes, "other conversation with this id")):
        if ids:
            examples = ", ".join(map(short, ids[:5]))
            notice(f"Not shown ({len(ids):,}): each {what}. Pass --conversation to `show` with one of: {examples}.")


def _turn(turn: "ConversationTurn", shown: "Conversation", remarks: Mapping[str, str] | None) -> None:
    title: list[Part] = [(f"{turn.position} {_speaker(turn)}", "bold red" if turn.failed else "bold")]
    if turn.message:
        scores = ", ".join(f"{name} {answer(score, shown.types[name], 2)}" for name, score in turn.scores.items())
        title.append(
            (f"  {short(turn.message)}  {scores if remarks is None else remarks.get(turn.message, '')}", "dim")
        )
    say(*title, hang=2)
    text = turn.text if turn.arguments is None else turn.arguments
    if turn.kind == "tool_result" and len(text) > _LONGEST_RESULT:
        text = f"{text[:_LONGEST_RESULT]}… [{count(len(text) - _LONGEST_RESULT, 'more character')}]"
    if text:
        say((text, "dim" if turn.kind.startswith("tool") else ""), indent=2)
    for each in shown.notes:
        if turn.position == each.position or (each.position is None and turn.message == each.message):
            discovery.note(each, indent=2, with_turn=False)
    for name, trait in shown.traits.items():
        if trait.went_wrong_at == turn.position:
            say((f"^ {name} went wrong here: ", "yellow"), f'"{trait.quote}" {trait.why or ""}', indent=2, hang=2)


def _speaker(turn: "ConversationTurn") -> str:
    if turn.kind == "tool_call":
        return f"agent calls {turn.tool or 'a tool'}"
    if turn.kind == "tool_result":
        call = f", to call {turn.call}" if turn.call and turn.call != turn.position - 1 else ""
        return f"{turn.tool or 'a tool'} {'fails' if turn.failed else 'returns'}{call}"
    return "agent" if turn.kind == "assistant" else "user"
