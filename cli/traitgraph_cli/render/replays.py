"""A replay: its plan, and its result for the terminal, as Markdown and as JUnit."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from traitgraph_cli import terminal
from traitgraph_cli.render import agents, ci, runs
from traitgraph_cli.render.words import count, excerpt, listed, short
from traitgraph_cli.terminal import line, say, table

if TYPE_CHECKING:
    from traitgraph import PointFigures, ReplayedPoint, ReplayPlan, ReplayResult

_DIFFERENCES = ("trait", "points", "control", "target", "change", "95% interval", "verdict")
_NO_CONTROL = (
    "No verdict: points that were picked for failing improve by chance alone. Name the old agent with --control."
)
_CAUSES_SHOWN = 5


def forecast(plan: "ReplayPlan", *, err: bool = False) -> None:
    points = " and ".join(f"{number:,} {kind}" for kind, number in plan.points.items())
    locating = f"find the turn of {count(plan.to_locate, 'failure')}, then " * bool(plan.to_locate)
    work = f"replay {points} points, {count(plan.repeat, 'time')} each, and score {listed(plan.traits)}"
    say(("Plan: ", "bold"), f"{locating}{work}.", hang=6, err=err)
    for side, calls in plan.agent_calls.items():
        say(f"{count(calls, 'call')} to the {side}, {plan.agents[side]}.", indent=6, err=err)
    if plan.stored:
        say(f"{count(plan.stored, 'turn')} stored as {plan.name} will be reused.", indent=6, err=err)
    for why in dict.fromkeys(plan.left_out.values()):
        names = ", ".join(name for name, own in plan.left_out.items() if own == why)
        say(f"Left out: {names} ({why}).", indent=6, err=err)
    if plan.without_prompt:
        say(f"Left out: {count(plan.without_prompt, 'reply')} with no stored prompt or context.", indent=6, err=err)
    runs.price(plan, err=err) if plan.calls else say("No judge is called.", indent=6, err=err)


def report(found: "ReplayResult", top: int) -> None:
    say(_sides(found))
    for title, figures in _groups(found):
        line()
        line((title, "bold"))
        if found.control:
            agents.show_table(_DIFFERENCES, _differences(figures))
            line()
        table(*_counts(found, figures))
    for title, trait, points in _changes(found, top):
        line()
        line((title, "bold"))
        for point in points:
            turn = point.example(trait)
            say((short(point.id), "cyan"), f"  turn {point.position}  {excerpt(point.prompt or '', 55)}", hang=2)
            line("  ", (excerpt(turn.text, 76), "dim"))
            if why := turn.explanations.get(trait):
                say(excerpt(why, 300), indent=2)
    if remarks := list(_remarks(found)):
        line()
    for remark in remarks:
        say((remark, "yellow"), hang=2)


def failure(found: "ReplayResult") -> None:
    """Say why the gate failed, on stderr, so that a CI log names the cause under `--json` too."""
    for name, each in found.differences.items():
        if each.verdict == "worse":
            say(("Failed: ", "bold red"), agents.loss("the control", found.name, name, each), hang=8, err=True)
    for doubt in agents.doubts(found.differences):
        say(doubt, hang=8, err=True)
    if not any(each.pairs for each in found.differences.values()):
        terminal.error(agents.NOTHING_COMPARED)
    runs.failures(found.outcome)
    runs.stopping(found.outcome, "turn")


def as_markdown(found: "ReplayResult", top: int) -> str:
    worse = ", ".join(name for name, each in found.traits.items() if each.verdict == "worse")
    verdict = {"fail": f"worse on {worse}", "pass": "nothing is shown to be worse"}.get(found.result, "cannot tell")
    parts = [f"## traitgraph replay: {ci.escaped(f'{found.name}: {verdict}')}", ci.escaped(_sides(found))]
    for title, figures in _groups(found):
        parts.append(f"### {ci.escaped(title)}")
        if found.control:
            parts.append(ci.markdown_table(_DIFFERENCES, agents.rows_of(_differences(figures))))
        parts.append(ci.markdown_table(*_counts(found, figures)))
    parts += map(ci.escaped, _remarks(found))
    for title, trait, points in _changes(found, top):
        rows = (
            [
                short(point.id),
                excerpt(point.prompt or "", 150),
                excerpt(turn.text, 200),
                excerpt(turn.explanations.get(trait, ""), 300),
            ]
            for point in points
            for turn in [point.example(trait)]
        )
        parts += [f"### {ci.escaped(title)}", ci.markdown_table(("id", "prompt", "new turn", "reason"), rows)]
    return "\n\n".join(parts)


def as_junit(found: "ReplayResult") -> str:
    cases = [
        ci.JUnitCase(
            name=name,
            details=f"{each.better:,} got better, and {each.worse:,} worse",
            failure=agents.loss("the control", found.name, name, each)
            if each.verdict == "worse"
            else each.doubt and f"cannot tell: {each.doubt}.",
            skipped=None if each.pairs or each.doubt else "no point has a score on both sides",
        )
        for name, each in found.differences.items()
    ]
    if not any(each.pairs for each in found.differences.values()):
        failure = agents.NOTHING_COMPARED if found.control else _NO_CONTROL
        cases.append(ci.JUnitCase(name="something is compared", failure=failure))
    return ci.junit(f"traitgraph replay {found.name}", cases)


def _sides(found: "ReplayResult") -> str:
    control = f", and the control is {found.control}" if found.control else ""
    tries = "1 try" if found.repeat == 1 else f"{found.repeat} tries"
    return f"The target is {found.target}{control}: {tries} at each of {count(len(found.points), 'point')}."


def _groups(found: "ReplayResult") -> Iterator[tuple[str, dict[str, "PointFigures"]]]:
    """Yield each group of points with its title, and its figures by trait."""
    titles = {
        "failing": f"that failed {found.failing}",
        "passing": f"that passed {found.failing}",
        "selected": "that were selected",
    }
    for group in next(iter(found.traits.values())).groups if found.traits else ():
        points = sum(each.picked_as == group for each in found.points)
        yield (
            f"{count(points, 'point')} {titles[group]}",
            {name: each.groups[group] for name, each in found.traits.items()},
        )


def _differences(figures: dict[str, "PointFigures"]) -> agents.Differences:
    return {name: each.difference for name, each in figures.items() if each.difference}


def _counts(found: "ReplayResult", figures: dict[str, "PointFigures"]) -> tuple[list[str], list[list[str]]]:
    """Return the header and the rows of the table of what was fixed and what broke."""
    header = ["trait", "pass now", "fixed", "broke", "pass every try", *["the control does"] * bool(found.control)]
    rows = [
        [
            name,
            f"{each.passes:,} of {each.points:,}",
            f"{each.fixed:,}",
            f"{each.broke:,}",
            *("-" if share is None else f"{share:.0%}" for share in (each.pass_all, each.control_pass_all)),
        ][: len(header)]
        for name, each in figures.items()
        if found.traits[name].type != "choice"
    ]
    return header, rows


def _changes(found: "ReplayResult", top: int) -> Iterator[tuple[str, str, list["ReplayedPoint"]]]:
    """Yield, for what broke and then for what was fixed, a title, the trait and the first few points."""
    for change in ("broke", "fixed"):
        for trait in found.traits:
            points = [each for each in found.points if trait in getattr(each, change)]
            shown = f"; {top:,} shown (see --top)" if len(points) > top else ""
            if points and top:
                yield f"{change.capitalize()} {trait}: {count(len(points), 'point')}{shown}", trait, points[:top]


def _remarks(found: "ReplayResult") -> Iterator[str]:
    yield from agents.doubts(found.differences) if found.control else [_NO_CONTROL]
    for side, causes in found.gaps.items():
        for cause, tries in list(causes.items())[:_CAUSES_SHOWN]:
            yield f"The {side} has no turn in {tries:,} of its tries: {cause.rstrip('.')}."
        if others := sum(list(causes.values())[_CAUSES_SHOWN:]):
            yield f"It has none in {others:,} more, for other causes."
    if found.gaps:
        yield "The same command asks again for those alone."
    elif not found.agent_calls:
        yield f"No agent was called: every turn was stored as {found.name} already. A new --as name asks afresh."
    if found.other_turns:
        turns = count(found.other_turns, "other turn")
        yield f"Earlier runs stored {turns} as {found.name}. `traitgraph review` shows the result of all together."
