"""One message in full."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from traitgraph_cli.render import discovery
from traitgraph_cli.render.words import answer, count, dollars, moment
from traitgraph_cli.terminal import Part, line, say

if TYPE_CHECKING:
    from traitgraph import Evaluation, SentRequest, ShownTrait, Step


def evaluation(shown: "Evaluation") -> None:
    line((shown.id, "bold cyan"))
    origin = {
        "agent": shown.agent,
        "time": shown.created_at and moment(shown.created_at),
        "source": shown.source,
        "source id": shown.source_id,
        "conversation": shown.conversation,
        "case": shown.case,
        "context": f"{count(shown.turns_before, 'turn')} before it; see --request" if shown.turns_before > 1 else None,
    }
    for name, value in {**origin, **shown.meta}.items():
        if value is not None:
            say((f"{name}: ", "dim"), str(value), hang=2)
    quotes = [each.quote for trait in shown.traits.values() for each in trait.detections]
    _section("Prompt", [shown.prompt] if shown.prompt else [])
    _section("Evidence", [shown.evidence] if shown.evidence else [])
    _section("Reference", [shown.reference] if shown.reference else [])
    _section("Message", list(_highlighted(shown.content, quotes)))
    line()
    for title, values in (("Derived", shown.derived), ("Signals", shown.signals), ("Intent", shown.intent)):
        if values:
            say((f"{title}: ", "bold"), _pairs(values), hang=2)
        if title == "Derived" and any(isinstance(value, float) for value in values.values()):
            say(("A dimension runs from 0 to 1, and 1 is best, even if it is named after a fault.", "dim"), indent=2)
    line()
    for name, trait in shown.traits.items():
        _trait(name, trait)
    for each in shown.notes:
        discovery.note(each)
    for failure in shown.failures:
        cost = failure["cost_usd"]
        spent = dollars(cost if isinstance(cost, float) else None)
        say((f"Failed in run {failure['run']} (cost {spent}): ", "yellow"), str(failure["cause"]), hang=2)


def requests(calls: Sequence["SentRequest"]) -> None:
    """Print each call as it would be sent. The system prompt is the same for all, so it is printed once."""
    if not calls:
        say("Every trait is a code check, so nothing would be sent.")
    for system in dict.fromkeys(call.system for call in calls if call.system):
        line(("=== System prompt ===", "bold"))
        line(system)
    for call in calls:
        line()
        line((f"=== {'No call' if call.not_sent else 'User turn'} for {', '.join(call.traits)} ===", "bold"))
        line(call.not_sent or call.user)


def _section(title: str, parts: list[Part]) -> None:
    if parts:
        line()
        line((title, "bold"))
        say(*parts, indent=2)


def _highlighted(text: str, quotes: Iterable[str]) -> Iterator[Part]:
    """Return the text with its quotes in colour or, without a terminal, between marks."""
    opening, closing = ("", "") if sys.stdout.isatty() else ("«", "»")
    reach = 0
    for start, end in sorted((text.index(quote), text.index(quote) + len(quote)) for quote in quotes if quote in text):
        if end > reach:
            yield text[reach:start]
            yield (f"{opening}{text[max(start, reach) : end]}{closing}", "reverse")
            reach = end
    yield text[reach:]


def _pairs(values: Mapping[str, object]) -> str:
    def shown(value: object) -> str:
        if isinstance(value, list):
            return f"[{'; '.join(map(str, value))}]"
        return f"{value:.3g}" if isinstance(value, float) else str(value)

    return ", ".join(f"{name}={shown(value)}" for name, value in values.items() if value is not None)


def _trait(name: str, trait: "ShownTrait") -> None:
    state = trait.state or "in no rubric"
    marks = {"offline screen": trait.screen, "corrected by hand": trait.corrected, "context cut": trait.shortened}
    marks = {"lower is better": trait.better == "lower", **marks}
    remarks = ", ".join([state, *(mark for mark, holds in marks.items() if holds)])
    line(
        (name, "bold"), f" {answer(trait.score, trait.type, 4)}  ", (remarks, "dim" if state == "current" else "yellow")
    )
    if trait.explanation:
        say(trait.explanation, indent=2)
    for each in trait.detections:
        say((each.indicator, "cyan"), f' "{each.quote}"', indent=2, hang=2)
    for label in trait.labels:
        whose = f"label by {label.rater}" + (f", in sample {label.sample}" if label.sample else "")
        whose += ", after seeing the score" if label.blind is False else ""
        note = f' "{label.note}"' if label.note else ""
        say(f"{whose}: {answer(label.label, trait.type, 4)}{note}", indent=2, hang=2)
    for step in reversed(trait.history):
        say((_step(step, trait.type), "dim"), indent=2, hang=2)
        if step.explanation and step.explanation != trait.explanation:
            say((step.explanation, "dim"), indent=4)


def _step(step: "Step", type: str) -> str:
    by = ", ".join(filter(None, [step.rater or step.model or step.judge, "deep tier" if step.tier == "deep" else None]))
    return (
        f"{step.run} {step.command}: {answer(step.score, type, 4)}"
        + (f" ({by})" if by else "")
        + ", undone" * step.undone
    )
