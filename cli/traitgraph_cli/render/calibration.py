"""The judge against people's labels, the raters against each other, and where they differ most."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from traitgraph_cli.next_steps import suggest
from traitgraph_cli.render import intake
from traitgraph_cli.render.words import answer, count, excerpt, listed, number, short
from traitgraph_cli.terminal import Part, line, notice, say, table

if TYPE_CHECKING:
    from traitgraph import Agreement, Calibration, Ceiling, RaterFigures

_PAIRS_ACROSS = 6
_PAIRS_SHOWN = 18
_RATERS_SHOWN = 12
_FEW = 30
_STANDINGS: Mapping[str | None, Part] = {
    "below": ("below them", "bold yellow"),
    "level": ("no clear gap", "dim"),
    "above": ("above them", "bold"),
    None: ("too few", "dim"),
}


def problems(calibration: "Calibration") -> None:
    """Print the rejected labels on stderr, so that they are seen under `--json` too."""
    for file in calibration.files:
        for text in file.notices:
            notice(f"{file.source}: {text}")
    rejections = [each for file in calibration.files for each in file.rejections]
    intake.rejections(rejections, len(rejections))


def report(calibration: "Calibration") -> None:
    for file in calibration.files:
        rejected = f"; {count(len(file.rejections), 'row')} rejected" if file.rejections else ""
        read = f"{count(file.labels, 'label')} on {count(file.messages, 'message')}"
        sampled = " from a random sample" if file.sampled and file.sampled == file.messages else ""
        say((file.rater, "bold"), f": {read}{sampled}, {file.new:,} new{rejected}.", hang=2)
    if not calibration.files:
        raters = listed(calibration.raters, "rater", most=12)
        say(f"Stored labels on {count(calibration.messages, 'message')}, from {raters}.")
    if not calibration.traits:
        cause = (
            "No selected message has a label"
            if any(file.labels for file in calibration.files)
            else "Every labelled row was rejected"
        )
        say(f"{cause}, so there is nothing to compare.")
        return
    line()
    _judge(calibration)
    _each_rater(calibration)
    line()
    _raters(calibration)
    _disagreements(calibration)
    if calibration.caveats:
        line()
    for caveat in calibration.caveats:
        say((caveat, "yellow"))
    if any(file.sampled for file in calibration.files):
        line()
        suggest("estimate")


def _judge(calibration: "Calibration") -> None:
    traits = calibration.traits
    if not any(each.n or each.not_applicable for each in traits.values()):
        say(("The judge has scored none of these messages yet. `traitgraph rescore` does that.", "yellow"))
        return
    line((f"The judge against the {'mean label' if len(calibration.raters) > 1 else 'labels'}", "bold"))
    columns = {"Spearman": "spearman", "kappa": "kappa", "mean error": "mean_error"}
    line(("With 95% intervals. Bias above zero: the judge scores higher.", "dim"))
    # A name, three figures and their intervals do not fit on one line of 80 columns.
    rows: list[list[Part]] = []
    for name, each in traits.items():
        figures = [number(getattr(each, key), 2) for key in columns.values()]
        rows.append([name, _n(each), *figures, number(each.bias, 2, signed=True)])
        if any(each.intervals.values()):
            rows.append(["", "", *((_interval(each.intervals[key]), "dim") for key in columns.values()), ""])
    table(("trait", "n", *columns, "bias"), rows)
    for name, each in traits.items():
        for sentence in _confusion(each.confusion or {}):
            say(f"{name}: {sentence}.", hang=2)
        if each.why_no_kappa:
            say((f"{name}: cannot tell kappa. {each.why_no_kappa}", "yellow"), hang=2)
        if each.not_applicable:
            disputed = f"; on {each.disputed:,} of them only one side says so" if each.disputed else ""
            say(f"{name}: {count(each.not_applicable, 'message')} left out as not applicable{disputed}.")
    if few := [name for name, each in traits.items() if 0 < each.n < _FEW]:
        say((f"With under {_FEW} scored messages, the figures for {listed(few)} are rough.", "yellow"))


def _each_rater(calibration: "Calibration") -> None:
    """Print each rater's own rate or mean beside the judge's, for the traits on which the raters differ."""
    differing = {
        name: trait
        for name, trait in calibration.traits.items()
        if any(replace(one, n=0) != replace(other, n=0) for one, other in pairwise(trait.raters.values()))
    }
    if differing:
        line()
        line(("Each rater beside the judge, on the messages that both answered", "bold"))
    for name, trait in differing.items():
        if len(trait.raters) > _RATERS_SHOWN:
            say(f"{name}: --json lists each of the {len(trait.raters):,} raters.")
            continue
        say(f"{name}:")
        for rater, own in trait.raters.items():
            kappa = "" if own.kappa is None else f"; kappa {number(own.kappa, 2)}"
            figures = _own_figures(own, is_graded=trait.confusion is None)
            say(f"{rater}: {figures} on {count(own.n, 'message')}{kappa}", indent=2, hang=2)


def _own_figures(own: "RaterFigures", *, is_graded: bool) -> str:
    if own.shares:
        given = [choice for choice, share in own.shares.items() if share or own.judge_shares[choice]]
        return ", ".join(f"{each} {own.shares[each]:.0%} (judge {own.judge_shares[each]:.0%})" for each in given)
    if is_graded:
        return f"mean {number(own.mean, 2)} (judge {number(own.judge_mean, 2)})"
    return f"{own.mean:.0%} pass (judge {own.judge_mean:.0%})"


def _confusion(confusion: Mapping[str, Mapping[str, int]]) -> Iterator[str]:
    """Yield the confusion table in words."""
    answers = {*confusion, *(answer for row in confusion.values() for answer in row)}
    if answers and answers <= {"pass", "fail"}:
        failures, passes = confusion.get("fail", {}), confusion.get("pass", {})
        caught = f"the judge caught {failures.get('fail', 0):,} of {count(sum(failures.values()), 'failure')}"
        wrongly = f"failed {passes.get('fail', 0):,} of the {sum(passes.values()):,} that people passed"
        yield f"{caught}, and {wrongly}" if failures else f"people found no failure, and the judge {wrongly}"
        return
    for label, row in confusion.items():
        others = ", ".join(f"{answer} for {messages:,}" for answer, messages in row.items() if answer != label)
        caught = f"the judge caught {row.get(label, 0):,} of {sum(row.values()):,} labelled {label}"
        yield f"{caught}, and said {others}" if others else caught


def _n(agreement: "Agreement") -> str:
    return f"{agreement.n:,}" + ("" if agreement.n == agreement.labelled else f" of {agreement.labelled:,}")


def _interval(interval: tuple[float, float] | None) -> str:
    """Word an interval with no leading zeros, as is usual for correlations, to save room."""
    if interval is None:
        return ""
    low, high = (number(each, 2).replace("0.", ".", abs(round(each, 2)) < 1) for each in interval)
    return f"[{low},{high}]"


def _raters(calibration: "Calibration") -> None:
    ceilings = {name: each.ceiling for name, each in calibration.traits.items() if each.ceiling}
    if not ceilings:
        say("A second rater on the same messages would show how much agreement can be asked of the judge.")
        return
    judged = any(each.judge_kappa is not None for each in ceilings.values())
    line(("The raters against each other: the ceiling for the judge", "bold"))
    line((f"Mean kappa of one rater with another{', and of the judge with one rater' if judged else ''}.", "dim"))
    rows: list[list[Part]] = [
        [
            name,
            number(each.kappa, 2),
            (_interval(each.interval), "dim"),
            *([number(each.judge_kappa, 2), _STANDINGS[each.judge_is]] if judged else []),
        ]
        for name, each in ceilings.items()
    ]
    table(("trait", "raters", "95%", *(("judge", "the judge is") if judged else ())), rows, left=(0, 4))
    if unknown := [name for name, each in ceilings.items() if each.kappa is None]:
        say(
            (f"Cannot tell for {listed(unknown)}: the raters too seldom give any but their commonest answer.", "yellow")
        )
    _pairs(calibration, ceilings)


def _pairs(calibration: "Calibration", ceilings: Mapping[str, "Ceiling"]) -> None:
    kappas = {(name, pair.raters): pair.kappa for name, each in ceilings.items() for pair in each.pairs}
    numbers = {rater: at for at, rater in enumerate(calibration.raters, 1)}
    pairs = sorted({pair for _, pair in kappas}, key=lambda pair: (numbers[pair[0]], numbers[pair[1]]))
    if len(pairs) < 2:
        return
    line()
    if len(pairs) > _PAIRS_SHOWN:
        say(f"--json lists the kappa of each of the {len(pairs):,} pairs of raters.")
        return
    line(("Kappa by pair of raters", "bold"))
    say((", ".join(f"{at}={rater}" for rater, at in numbers.items()), "dim"))
    for at in range(0, len(pairs), _PAIRS_ACROSS):
        shown = pairs[at : at + _PAIRS_ACROSS]
        rows = [[name, *(number(kappas.get((name, pair)), 2) for pair in shown)] for name in ceilings]
        table(("trait", *(f"{numbers[one]}-{numbers[other]}" for one, other in shown)), rows)


def _disagreements(calibration: "Calibration") -> None:
    if calibration.disagreements:
        line()
        line(("Worst disagreements", "bold"))
    for each in calibration.disagreements:
        labels = ", ".join(answer(value, each.type) for value in each.labels.values())
        given = f"label {labels}" if len(each.labels) == 1 else f"labels {labels}"
        say((short(each.id), "cyan"), f"  {each.trait}: judge {answer(each.score, each.type)}, {given}", hang=2)
        line("  ", (excerpt(each.content, 78), "dim"))
        say(f"judge  {excerpt(each.explanation or 'no explanation was recorded', 400)}", indent=2, hang=7)
        for rater, note in each.notes.items():
            say(f"{rater}  {excerpt(note, 400)}", indent=2, hang=7)
