"""The judge's figures beside those that people would find."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from traitgraph_cli.next_steps import suggest
from traitgraph_cli.render.words import between, count, figure, listed, lower_is_better
from traitgraph_cli.terminal import Part, line, say, table

if TYPE_CHECKING:
    from traitgraph import Estimates, TraitEstimate


def report(found: "Estimates") -> None:
    say(f"{count(found.messages, 'message')}; rubric {found.rubric}.")
    line()
    groups, noun = (found.groups, "value") if found.agents is None else (found.agents, "agent")
    if groups is None:
        _figures("trait", found.traits)
    else:
        for name, overall in found.traits.items():
            by_group = {group or f"(no {noun})": traits[name] for group, traits in groups.items()}
            _figures(name, by_group | {"(all)": overall}, noun=noun)
    lower_is_better(name for name, each in found.traits.items() if each.better == "lower")
    for caveat in found.caveats:
        say((caveat, "yellow"))
    if found.messages and not found.samples:
        suggest("sample labels.xlsx", "or calibrate your own labels with --random")


def _figures(title: str, estimates: Mapping[str, "TraitEstimate"], noun: str = "trait") -> None:
    rows = [row for name, each in estimates.items() for row in _rows(name, each)]
    table((title, "n", "labels", "judge", "people", "95% interval", "to halve"), rows)
    reasons: dict[str, list[str]] = defaultdict(list)
    for name, each in estimates.items():
        if each.why_not:
            reasons[each.why_not].append(name)
    if any(not each.why_not for each in estimates.values()):
        say(("To halve: about how many more labels would halve the interval.", "dim"))
    if biased := [name for name, each in estimates.items() if each.biased]:
        say((f"The judge's figure is outside the interval for {listed(biased, noun, most=8)}.", "yellow"))
    for reason, names in reasons.items():
        say(f"No estimate for {listed(names, noun)}: {reason}.")
    line()


def _rows(name: str, each: "TraitEstimate") -> Iterator[list[Part]]:
    counts: list[Part] = [name, f"{each.n:,}", f"{each.labelled:,}"]
    yield counts + (["", "", "", ""] if each.shares else _cells(each))
    for choice, share in (each.shares or {}).items():
        yield [f"  {choice}", "", "", *_cells(share)]


def _cells(each: "TraitEstimate") -> list[Part]:
    more = each.labels_to_halve
    return [
        (figure(each.judged, each.type), "yellow" if each.biased else ""),
        (figure(each.corrected, each.type), "bold"),
        between(each.interval, each.type) or "-",
        "-" if more is None else f"+{more:,}" if more <= each.n + each.unscored - each.labelled else "too many",
    ]
