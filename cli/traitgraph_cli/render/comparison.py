"""Before and after, for `try`, `diff` and the end of a re-score."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from traitgraph_cli.next_steps import suggest
from traitgraph_cli.render.words import (
    answer,
    as_flags,
    count,
    excerpt,
    listed,
    lower_is_better,
    number,
    old_wording,
    short,
)
from traitgraph_cli.terminal import Part, line, say, table

if TYPE_CHECKING:
    from traitgraph import Comparison, Shift, Trial

# Below this, no difference can pass the test.
_FEWEST = 6
_IDS_SHOWN = 5


def shifts(comparison: "Comparison") -> None:
    traits = comparison.traits
    with_noise = any(shift.noise is not None for shift in traits.values())
    header = ["trait", "n", "before", "after", "shift", "±95%", *(["noise"] if with_noise else []), "verdict"]
    rows = [
        [
            name,
            f"{shift.n:,}" if shift.n else "-",
            number(shift.before),
            number(shift.after),
            number(shift.shift, signed=True),
            _margin(shift.shift, shift.interval),
            *([number(shift.noise)] if with_noise else []),
            _verdict(shift),
        ]
        for name, shift in traits.items()
    ]
    table(header, rows, left=(0, len(header) - 1))
    lower_is_better(name for name, shift in traits.items() if shift.better == "lower")
    for name, shift in traits.items():
        if changed := [
            f"{choice} {one:.0%} → {other:.0%}" for choice, (one, other) in (shift.shares or {}).items() if one != other
        ]:
            say(f"{name}: {', '.join(changed)}.", hang=2)
        if (shift.n or shift.not_applicable[0]) and shift.not_applicable[0] != shift.not_applicable[1]:
            say("{}: not applicable on {:,} before, and on {:,} after.".format(name, *shift.not_applicable))
        if shift.to_labels is not None and (shift.to_labels_moved or shift.moved):
            say(f"{name} {_toward_labels(shift)} ({count(shift.labelled, 'labelled message')}).")
    if any(shift.labelled for shift in traits.values()) and not any(each.to_labels_moved for each in traits.values()):
        say("No trait moved clearly toward the labels or away from them.")
    for caveat in comparison.caveats:
        say((caveat, "yellow"))


def _margin(value: float | None, interval: tuple[float, float] | None, sign: str = "") -> str:
    """Word half of an interval or, where the scale has cut it short on one side, its ends."""
    if value is None or interval is None:
        return sign + number(None)
    low, high = interval
    is_cut = abs((high - value) - (value - low)) > 1e-9
    return f"({number(low, 2)} to {number(high, 2)})" if is_cut else sign + number(high - value)


def _verdict(shift: "Shift") -> Part:
    if shift.moved:
        return ("moved" if shift.shares else "moved up" if (shift.shift or 0) > 0 else "moved down", "bold")
    if not shift.n:
        if shift.after is None and shift.shares is None:
            return ("not applicable" if shift.not_applicable[1] else "no answer", "dim")
        return ("new", "dim")
    if not shift.differ:
        return ("identical", "dim")
    return ("too few" if shift.n < _FEWEST else "no clear shift", "dim")


def _toward_labels(shift: "Shift") -> str:
    distance = shift.to_labels or 0.0
    if not shift.to_labels_moved:
        return f"is neither clearly closer to the labels nor further: {number(distance, signed=True)}"
    return f"moved {'toward' if distance < 0 else 'away from'} the labels, by {number(abs(distance))}"


def movers(comparison: "Comparison") -> None:
    if comparison.movers:
        line()
        line(("Moved most", "bold"))
    for mover in comparison.movers:
        line((short(mover.id), "cyan"), f"  {mover.trait} {' → '.join(map(answer, mover.words))}")
        line("  ", (excerpt(mover.content, 78), "dim"))
        for side, why in (("before", mover.why_before), ("after ", mover.why_after)):
            say(f"{side}  {excerpt(why or 'no explanation was recorded', 400)}", indent=2, hang=8)


def trial(tried: "Trial", flags: Mapping[str, object]) -> None:
    """Print what a trial found. `flags` are those of this command that the re-score will need too."""
    control = "with no control" if tried.no_control else "against a control under the old wording"
    some = f"{tried.sample:,}" if tried.labelled is None else f"the {tried.sample:,} labelled"
    say(f"Tried on {some} of {count(tried.population, 'message')}, {control}. No score was changed.")
    if tried.no_control:
        say((f'There is no control: {tried.no_control}. "before" is the stored score.', "yellow"))
    line()
    shifts(tried)
    fixed_and_broken(tried)
    if tried.projected and tried.sample < tried.population:
        line()
        _projections(tried)
    movers(tried)
    line()
    _advice(tried, as_flags(flags))


def fixed_and_broken(tried: "Trial") -> None:
    """Print which labelled answers a trial fixed or broke. A trait that was not edited needs one to be shown."""
    if tried.labelled:
        line()
    for name, change in (tried.labelled or {}).items():
        if name in tried.edited or not tried.edited or change.fixed or change.broke:
            say(
                f"{name}: " if name in tried.edited else f"{name} (not edited): ",
                (f"fixed {len(change.fixed):,}, broke {len(change.broke):,}", "bold"),
                f"; {change.still_wrong:,} still wrong, of {change.n:,} labelled.",
            )
            for what, ids in (("fixed", change.fixed), ("broke", change.broke)):
                if ids:
                    more = f" and {len(ids) - _IDS_SHOWN:,} more" if len(ids) > _IDS_SHOWN else ""
                    line(f"  {what}  ", (" ".join(map(short, ids[:_IDS_SHOWN])), "cyan"), more)


def _projections(tried: "Trial") -> None:
    line((f"Projected means over all {tried.population:,}", "bold"))
    room = max(map(len, tried.projected))
    cells = [
        f"{name:<{room}} {number(each.mean)} {_margin(each.mean, each.interval, '±')}"
        for name, each in tried.projected.items()
    ]
    for at in range(0, len(cells), 2):
        line("    ".join(cells[at : at + 2]))


def _advice(tried: "Trial", more: str) -> None:
    edited = [name for name in tried.edited if name in tried.traits]
    moved = [name for name in edited if tried.traits[name].moved]
    if tried.no_control:
        say("With no control, a shift may come from the change of judge as well as from the edit.")
        suggest(f"try --against {old_wording(tried.rubric)}{more}")
        return
    if not edited:
        say("The wording and the judge are those of the control, so what differs is noise.")
        return
    if moved:
        say(f"The edit moved {', '.join(moved)}.")
    else:
        larger = "A larger --sample finds" if tried.labelled is None else "More labels would show"
        say(f"No shift in {listed(edited)} stands out from the noise. {larger} smaller ones.")
    if moved and not any(shift.labelled for shift in tried.traits.values()):
        say("Whether that is for the better takes people's labels: see `traitgraph calibrate --help`.")
    if tried.spillover:
        spilled = ", ".join(tried.spillover)
        say((f"It spilled over: {spilled} moved too, unedited, so a surgical re-score is not enough.", "yellow"))
        suggest(f"rescore --force --traits {','.join([*edited, *tried.spillover])}{more}")
    else:
        suggest(f"rescore --traits {','.join(edited)}{more}")
