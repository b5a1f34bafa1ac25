"""A tuning: its rounds, the test on the held-out labels, the diff and the verdict."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from traitgraph_cli.next_steps import suggest
from traitgraph_cli.render.words import as_flags, between, count, figure, number, times
from traitgraph_cli.terminal import Part, line, say, table

if TYPE_CHECKING:
    from traitgraph import Agreement, Tuning

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_NOT_RECOMMENDED = {
    "shift": "a constant shift explains the gain. The judge is off by a steady amount, which needs no new wording: "
    "`traitgraph estimate` corrects the mean for it.",
    "unclear": "the candidate is not clearly better on the held-out labels. More labels would show a smaller gain.",
    "agreement_fell": "the error is lower, but agreement has fallen: the candidate tells messages apart less well.",
}


def report(
    tuned: "Tuning", flags: Mapping[str, object], same_search: Mapping[str, object], *, asked_to_apply: bool
) -> None:
    """Print a tuning's result. A re-score will need `flags`, and `same_search` repeats this tuning."""
    _rounds(tuned)
    line()
    if tuned.verdict == "no_candidate":
        found = "No proposal did better than the wording as it is" if tuned.rounds else "There is nothing to mend"
        say(f"{found}, so the held-out labels were not used (consulted {times(tuned.held_out.consulted)} so far).")
    else:
        _held_out(tuned)
        line()
        for number_of_line, each in enumerate(tuned.diff.splitlines()):
            line((each, "bold" if number_of_line < 2 else _COLOURS.get(each[:1], "")))
        line()
        _verdict(tuned)
    if tuned.applied:
        line(f"Wrote {tuned.file}.")
        suggest(f"rescore --traits {tuned.trait}{as_flags(flags)}")
    elif asked_to_apply:
        say("Nothing was written.")
    elif tuned.recommended and tuned.file is None:
        say("The rubric has no file here, so make your own copy, and then run this again with --apply.")
        for_init = {name: value for name, value in flags.items() if name not in ("tier", "allow_code")}
        suggest(f"init{as_flags(for_init)}")
    elif tuned.recommended:
        suggest(f"tune {tuned.trait} --apply{as_flags(same_search)}", "at no cost")
    elif tuned.verdict == "shift":
        suggest("estimate")


def _rounds(tuned: "Tuning") -> None:
    error = figure(tuned.learning_error, tuned.type)
    say(f"Learned from {count(tuned.learning, 'labelled message')}, on which the error of {tuned.trait} is {error}.")
    errors = [each.error for each in tuned.rounds]
    best = None if tuned.verdict == "no_candidate" else errors.index(min(each for each in errors if each is not None))
    for at, each in enumerate(tuned.rounds):
        result: Part = (f"rejected: {each.rejected}" if each.rejected else "no better", "dim")
        if each.error is not None:
            result = f"error {figure(each.error, tuned.type)}" + (", the candidate" if at == best else "")
        say(f"round {at + 1}  ", result, indent=2, hang=9)


def _held_out(tuned: "Tuning") -> None:
    held_out = tuned.held_out
    assert held_out.before and held_out.after
    wordings = {"as it is": held_out.before}
    if held_out.shifted:
        wordings[f"as it is, shifted by {held_out.shift:+.3g}"] = held_out.shifted
    wordings["the candidate"] = held_out.after
    raters = held_out.before.ceiling
    columns = {
        "error": True,
        "bias": tuned.type != "choice",
        "disputed": any(each.disputed for each in wordings.values()),
        "kappa": True,
        "with one rater": raters is not None,
    }
    header = [name for name, is_shown in columns.items() if is_shown]
    rows = [[name, *(_cells(each, tuned.type)[column] for column in header)] for name, each in wordings.items()]
    if raters:
        rows.append(["raters with each other", *[""] * (len(header) - 1), number(raters.kappa, 2)])
    say(f"Tested on {count(held_out.n, 'held-out message')}, consulted {times(held_out.consulted)} so far.")
    table(["wording", *header], rows)
    if columns["disputed"]:
        say(("Disputed: only one side says that the trait applies. In the gain, that is the largest error.", "dim"))
    if not held_out.shifted:
        say(("Only scores on a scale can be shifted by a constant.", "dim"))
    if not raters:
        say(("The raters' agreement with each other takes two raters on the same messages.", "dim"))


def _cells(agreement: "Agreement", type: str) -> dict[str, str]:
    return {
        "error": figure(agreement.mean_error, type),
        "bias": figure(agreement.bias, type, signed=True),
        "disputed": f"{agreement.disputed:,}",
        "kappa": number(agreement.kappa, 2),
        "with one rater": number(agreement.ceiling.judge_kappa if agreement.ceiling else None, 2),
    }


def _verdict(tuned: "Tuning") -> None:
    held_out = tuned.held_out
    ends = between(held_out.interval, tuned.type, signed=True)
    say(f"The gain in error is {figure(held_out.gain, tuned.type, signed=True)} (95% interval: {ends or 'none'}).")
    if tuned.recommended:
        say(("Recommended: ", "bold green"), "the gain is clear of noise, and agreement has not fallen.")
    else:
        say(("Not recommended: ", "bold yellow"), _NOT_RECOMMENDED[tuned.verdict])
    if tuned.recommended and held_out.consulted > 1:
        say(("Each wording that is tested on the same labels is one more chance for a lucky result.", "yellow"))
