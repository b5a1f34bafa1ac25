"""One agent against another: for the terminal, as Markdown and as JUnit."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, TypeAlias

from traitgraph_cli import terminal
from traitgraph_cli.render import ci
from traitgraph_cli.render.words import answer, between, count, excerpt, figure, listed, short
from traitgraph_cli.terminal import Part, line, say, table

if TYPE_CHECKING:
    from traitgraph import AgentComparison, ChangedPair, ComparedReply, TraitDifference

Differences: TypeAlias = Mapping[str, "TraitDifference"]

_HEADER = ("trait", "pairs", "A", "B", "B - A", "95% interval", "B is")
_STYLES: Mapping[str, str] = {"worse": "bold red", "better": "bold green", "changed": "bold"}
NOTHING_COMPARED = "no pair has a score on both sides, so nothing was compared."


def report(found: "AgentComparison") -> None:
    say(_pairing(found))
    line()
    show_table(_HEADER, found.traits)
    line()
    for doubt in doubts(found.traits):
        say((doubt, "bold yellow"), hang=2)
    for remark in _remarks(found):
        say(remark, hang=2)
    for title, changes in _grouped_changes(found):
        line()
        line((title, "bold"))
        for each in changes:
            say((short(each.b.id), "cyan"), f"  {_step(found, each)}  {excerpt(each.prompt or each.key, 50)}", hang=2)
            line("  ", (excerpt(each.b.content, 76), "dim"))
            for side, reply in (("A", each.a), ("B", each.b)):
                if reply.explanation:
                    say(f"{side}: {excerpt(reply.explanation, 300)}", indent=2, hang=3)
    if found.caveats:
        line()
    for caveat in found.caveats:
        say((caveat, "yellow"))


def failure(found: "AgentComparison") -> None:
    """Say why the gate failed, on stderr, so that a CI log names the cause under `--json` too."""
    worse = [name for name, each in found.traits.items() if each.verdict == "worse"]
    for name in worse:
        say(("Failed: ", "bold red"), loss(found.a, found.b, name, found.traits[name]), hang=8, err=True)
    for doubt in doubts(found.traits):
        say(doubt, hang=8, err=True)
    if not any(each.pairs for each in found.traits.values()):
        terminal.error(NOTHING_COMPARED)


def as_markdown(found: "AgentComparison") -> str:
    worse = [name for name, each in found.traits.items() if each.verdict == "worse"]
    undecided = "cannot tell" if any(doubts(found.traits)) else f"cannot tell, as {NOTHING_COMPARED}"
    verdict = {"fail": f"worse on {', '.join(worse)}", "pass": "nothing is shown to be worse"}.get(
        found.result, undecided
    )
    parts = [
        "## " + ci.escaped(f"{found.b} against {found.a}: {verdict}"),
        ci.escaped(_pairing(found)),
        ci.markdown_table(_HEADER, rows_of(found.traits)),
        *map(ci.escaped, (*doubts(found.traits), *_remarks(found), *found.caveats)),
    ]
    for title, changes in _grouped_changes(found):
        rows = (
            [
                short(each.b.id),
                excerpt(each.prompt or each.key, 150),
                excerpt(each.b.content, 200),
                _step(found, each),
                *(_reason(reply) for reply in (each.a, each.b)),
            ]
            for each in changes
        )
        header = ("id", "prompt", "B's reply", "score", "reason for A", "reason for B")
        parts += [f"### {ci.escaped(title)}", ci.markdown_table(header, rows)]
    return "\n\n".join(parts)


def as_junit(found: "AgentComparison") -> str:
    cases = [
        ci.JUnitCase(
            name=name,
            details="\n".join(
                f"{short(change.b.id)} {change.direction}, {_step(found, change)}: {_reason(change.b)}"
                for change in found.changes
                if change.trait == name
            ),
            failure=loss(found.a, found.b, name, found.traits[name])
            if each.verdict == "worse"
            else each.doubt and f"cannot tell: {each.doubt}.",
            skipped=None if each.pairs or each.doubt else "no pair has a score on both sides",
        )
        for name, each in found.traits.items()
    ]
    if not any(each.pairs for each in found.traits.values()):
        cases.append(ci.JUnitCase(name="something is compared", failure=NOTHING_COMPARED))
    return ci.junit(f"traitgraph compare {found.a} {found.b}", cases)


def _pairing(found: "AgentComparison") -> str:
    clusters = max(each.clusters for each in found.traits.values())
    grouped = any(each.clusters < each.pairs for each in found.traits.values())
    within = f", in {count(clusters, 'cluster')} by {found.cluster_by}" if grouped else ""
    repeats = f" Several replies are averaged in {found.repeated:,} of them." if found.repeated else ""
    return f"A is {found.a}, and B is {found.b}: {count(found.pairs, 'pair')} by {found.pair_by}{within}.{repeats}"


def show_table(header: Sequence[str], traits: Differences) -> None:
    rows: list[list[Part]] = [[*row[:-1], (row[-1], _STYLES.get(row[-1], "dim"))] for row in rows_of(traits)]
    table(header, rows)


def _figures(traits: Differences) -> Iterator[tuple[str, "TraitDifference"]]:
    """Yield each trait, or for one with choices each choice."""
    for name, each in traits.items():
        yield from ((f"{name}.{choice}", one) for choice, one in each.shares.items()) if each.shares else [(name, each)]


def rows_of(traits: Differences) -> Iterator[list[str]]:
    for name, each in _figures(traits):
        ends = between(each.interval, each.type, signed=True)
        means = [figure(each.a, each.type), figure(each.b, each.type), figure(each.difference, each.type, signed=True)]
        verdict: str = each.verdict or ("unclear" if each.difference else "level" if each.pairs else "-")
        verdict = "cannot tell" if traits[name.partition(".")[0]].doubt else verdict
        yield [name, f"{each.pairs:,}", *means, ends or "-", verdict]


def doubts(traits: Differences) -> Iterator[str]:
    """Yield why the gate cannot tell. Traits with the same reason are named together."""
    together: dict[str, list[str]] = {}
    for name, each in traits.items():
        if each.doubt:
            together.setdefault(each.doubt, []).append(name)
    return (f"Cannot tell for {listed(names)}: {doubt}." for doubt, names in together.items())


def _remarks(found: "AgentComparison") -> Iterator[str]:
    sizes = [f"{name} {figure(each.detectable, each.type)}" for name, each in _figures(found.traits) if each.detectable]
    if sizes:
        yield f"Smallest difference that would be found four times in five: {', '.join(sizes)}."
    if absent := [f"{name} {each.not_applicable:,}" for name, each in found.traits.items() if each.not_applicable]:
        yield f"Pairs left out as not applicable on one side or both: {', '.join(absent)}."
    if outside := [f"{name} {each.unsampled:,}" for name, each in found.traits.items() if each.unsampled]:
        yield f"Pairs left out as outside the sample on one side or both: {', '.join(outside)}."
    for agent, replies in found.unpaired.items():
        if replies:
            examples = ", ".join(map(short, found.unpaired_examples[agent][:3]))
            yield f"Not paired: {count(replies, 'reply')} of {agent}{', such as' if replies > 3 else ':'} {examples}."


def _grouped_changes(found: "AgentComparison") -> Iterator[tuple[str, list["ChangedPair"]]]:
    for (direction, trait), group in groupby(found.changes, key=lambda each: (each.direction, each.trait)):
        changes, total = list(group), getattr(found.traits[trait], direction)
        shown = f"; {len(changes):,} shown (see --top)" if len(changes) < total else ""
        yield f"{direction.capitalize()} on {trait}: {count(total, 'pair')}{shown}", changes


def _step(found: "AgentComparison", change: "ChangedPair") -> str:
    return " → ".join(answer(reply.score, found.traits[change.trait].type) for reply in (change.a, change.b))


def _reason(reply: "ComparedReply") -> str:
    return excerpt(reply.explanation or "none was recorded", 300)


def loss(a: str, b: str, name: str, each: "TraitDifference") -> str:
    """Return the sentence that B is worse than A on a trait."""
    return (
        f"{b} is worse than {a} on {name}: {figure(each.b, each.type)} against "
        f"{figure(each.a, each.type)}. Of {count(each.pairs, 'pair')}, {each.worse:,} got worse and "
        f"{each.better:,} better."
    )
