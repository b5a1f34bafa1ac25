"""What `try` shows when the judge is not the one behind the stored scores."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from traitgraph_cli.render import comparison
from traitgraph_cli.render.words import as_flags, count, dollars, number
from traitgraph_cli.terminal import line, say, table

if TYPE_CHECKING:
    from traitgraph import Concordance, JudgeComparison, Trial

_FIGURES = ("n", "same", "error", "kappa", "95%")


def trial(tried: "Trial", found: "JudgeComparison", flags: Mapping[str, object]) -> None:
    """Print how another judge compares. `flags` are those of this command that the re-score will need too."""
    say(f"Tried {found.tried.judge} on {tried.sample:,} of {count(tried.population, 'message')}. No score was changed.")
    if found.reworded:
        say(("Some of the current scores are stale, so not every difference is the judge's.", "yellow"))
    line()
    comparison.shifts(tried)
    comparison.fixed_and_broken(tried)
    comparison.movers(tried)
    line()
    _side_by_side(found)
    line()
    # Imported scores are replaced only when they are named.
    traits = "" if found.current.judge else f" --traits {','.join(tried.traits)}"
    line("To switch: ", (f"traitgraph rescore{traits}{as_flags(flags)}", "bold"))


def _side_by_side(found: "JudgeComparison") -> None:
    sides = {"current": found.current, "tried": found.tried}
    if found.with_current:
        line(("The tried judge against the current scores", "bold"))
        table(("trait", *_FIGURES), [(name, *_figures(each)) for name, each in found.with_current.items()])
        _withheld(found.with_current)
        line()
    if found.tried.with_labels:
        line(("Each judge against people's labels", "bold"))
        rows = [
            (trait, name, *_figures(side.with_labels[trait]))
            for trait in found.tried.with_labels
            for name, side in sides.items()
            if trait in side.with_labels
        ]
        table(("trait", "judge", *_FIGURES), rows, left=(0, 1))
        for name, side in sides.items():
            _withheld({f"{trait}, {name} judge": each for trait, each in side.with_labels.items()})
    else:
        say("No sampled message has a label, so this cannot say which is right: see `traitgraph calibrate --help`.")
    line()
    line(("Cost for 1,000 messages, at what the sample cost", "bold"))
    for name, side in sides.items():
        say(f"{name:<7}  {dollars(side.usd_per_1000):>8}  {side.judge or 'imported scores'}", hang=19)


def _withheld(figures: Mapping[str, "Concordance"]) -> None:
    for name, each in figures.items():
        if each.why_no_kappa:
            say((f"{name}: cannot tell kappa. {each.why_no_kappa}", "yellow"), hang=2)


def _figures(found: "Concordance") -> tuple[str, ...]:
    interval = " to ".join(number(end, 2) for end in found.interval) if found.interval else "-"
    return f"{found.n:,}", f"{found.same:.0%}", number(found.mean_error), number(found.kappa, 2), interval
