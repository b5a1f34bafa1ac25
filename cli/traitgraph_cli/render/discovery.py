"""Failure modes, and the notes behind them."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from traitgraph_cli.next_steps import suggest
from traitgraph_cli.render.words import count, excerpt, listed, short
from traitgraph_cli.terminal import line, say

if TYPE_CHECKING:
    from traitgraph import Discovery, FailureMode, Note


def report(found: "Discovery", adopted: Collection[str]) -> None:
    """Print the modes, and suggest the first that is not among the `adopted` names."""
    theirs = f", {found.peoples_notes:,} of them people's" if found.peoples_notes else ""
    whole = f" of {found.conversations + found.unread:,}" if found.unread else ""
    say(f"Conversations read: {found.conversations:,}{whole}. {count(found.notes, 'note')}{theirs}.")
    modes(found.modes, marks_new=not all(each.is_new for each in found.modes))
    if found.notes > found.ungrouped:
        say(f"Notes that fit no mode: {found.unmatched:,}. `traitgraph query notes` lists all notes.")
    if found.dropped:
        say((f"Dropped: {count(found.dropped, 'note')} whose quote is not in the turn that the model named.", "yellow"))
    if found.ungrouped:
        say((f"Not grouped yet: {count(found.ungrouped, 'note')}. Run the same command again.", "yellow"))
    if found.dismissed:
        say(f"Dismissed: {listed(found.dismissed, 'mode', most=8)}.")
    if found.late_modes:
        more = f"Read more with --size {2 * found.conversations}." if found.unread else "More logs may show others."
        say(f"The last quarter of the conversations still brought {listed(found.late_modes, 'new mode')}. {more}")
    elif found.modes:
        say("The last quarter of the conversations brought no new mode.")
    if open_modes := [each.name for each in found.modes if each.name not in adopted]:
        suggest(f"discover --adopt {open_modes[0]}", "makes it a trait")


def modes(found: Sequence["FailureMode"], *, marks_new: bool = False) -> None:
    for rank, mode in enumerate(found, 1):
        line()
        line((f"{rank}. {mode.name}", "bold"), ("  new" * (marks_new and mode.is_new), "green"))
        say(mode.question, indent=3)
        theirs = f"; {count(mode.peoples_notes, 'note')} by people" if mode.peoples_notes else ""
        tools = f"; at {listed(mode.tools, 'tool')}" if mode.tools else ""
        counts = (
            f"Noted in {count(mode.conversations, 'conversation')}, and changed the outcome of {mode.changed_outcome:,}"
        )
        say((f"{counts}{theirs}{tools}.", "cyan"), indent=3)
        for each in mode.examples:
            say(
                (f"{short(each.message)}{_turn_of(each)}  ", "dim"),
                _by(each),
                excerpt(each.text, 300),
                indent=3,
                hang=2,
            )
    line()
    if found:
        say("The order is by changed outcomes.")
        say("These counts are leads, and not rates. Adopt a mode to count it across the store.")


def note(shown: "Note", *, indent: int = 0, with_turn: bool = True) -> None:
    """Print one note, with its quote and its modes."""
    marks = [*shown.modes, *["changed the outcome"] * bool(shown.changed_outcome)]
    title = f"Note{_turn_of(shown) if with_turn else ''}{' (' + ', '.join(marks) + ')' if marks else ''}: "
    quote = f' "{excerpt(shown.quote, 200)}"' if shown.quote else ""
    say((title, "yellow"), _by(shown), shown.text, (quote, "dim"), indent=indent, hang=2)


def _turn_of(shown: "Note") -> str:
    return f", turn {shown.position}" if shown.position else ""


def _by(shown: "Note") -> str:
    return f"by {shown.by}: " if shown.by else ""
