"""What is stale and why, as `git status` would put it."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import TYPE_CHECKING

from traitgraph_cli.next_steps import suggest
from traitgraph_cli.render.words import as_flags, count, estimated_cost, listed, old_wording
from traitgraph_cli.terminal import Part, line, say, table

if TYPE_CHECKING:
    from traitgraph import Edit, Staleness, Status

_STATES = ("current", "stale", "imported", "missing")
_CONTEXT_WORDS = 4


def status(found: "Status", flags: Mapping[str, object]) -> None:
    """Print the status. `flags` are those of this command that the next one will need too."""
    origin = Path(found.origin)
    shown = f"{origin.relative_to(Path.cwd()) if origin.is_relative_to(Path.cwd()) else origin}{'/' * origin.is_dir()}"
    gaps = f" and {count(found.gaps, 'gap')} (empty or crashed)" if found.gaps else ""
    whole = f" in {count(found.conversations, 'conversation')}" if found.conversations != found.messages else ""
    say(f"{count(found.messages, 'message')}{whole}{gaps}; rubric {found.rubric} ({shown}); judge: {found.judge}.")
    if not found.messages:
        suggest("ingest FILE")
        return
    line()
    counts(found)
    reasons(found)
    line()
    for remark in _remarks(found):
        say(remark)
    _next(found, flags)


def counts(found: "Status") -> None:
    def cell(state: str, number: int) -> Part:
        return (f"{number:,}", "yellow" if state in ("stale", "missing") else "") if number else ("-", "dim")

    states = [*_STATES, *["unsampled"] * any(trait.unsampled for trait in found.traits.values())]
    rows = [
        [trait.dimension, name, *(cell(state, getattr(trait, state)) for state in states)]
        for name, trait in found.traits.items()
    ]
    table(["dimension", "trait", *states], rows, left=(0, 1))
    if whole := [name for name, trait in found.traits.items() if trait.unit == "conversation"]:
        say((f"Counted in conversations: {', '.join(whole)}.", "dim"), hang=2)
    if absent := [f"{name} {trait.not_applicable:,}" for name, trait in found.traits.items() if trait.not_applicable]:
        say((f"Current, and not applicable: {', '.join(absent)}.", "dim"), hang=2)
    if by_hand := [f"{name} {trait.hand_corrected:,}" for name, trait in found.traits.items() if trait.hand_corrected]:
        say((f"Current, and corrected by hand: {', '.join(by_hand)}.", "dim"), hang=2)
    if earlier := sum(trait.corrected_before_edit for trait in found.traits.values()):
        say(f"Made under an earlier wording, and still standing: {count(earlier, 'correction')}.")


def reasons(found: "Status") -> None:
    """Print why scores are stale. Traits with the same reason are named together."""
    together: dict[tuple[Staleness, str], list[str]] = {}
    for name, trait in found.traits.items():
        for why in trait.why:
            together.setdefault((why, trait.unit), []).append(name)
    for (why, unit), names in together.items():
        line()
        verb = "is" if len(names) == 1 else "are"
        say((listed(names), "bold"), f" {verb} stale on {count(why.messages, unit)}:")
        if why.text_changed:
            say("the message, or context that the trait sees, has changed since it was scored", indent=2)
        elif not why.edits:
            say("it was scored in another store or by hand, and the wording, scale or judge differs", indent=2, hang=2)
        for edit in why.edits:
            say(f"{edit.part}: ", *_word_diff(edit), indent=2, hang=2)


def _word_diff(edit: "Edit") -> Iterator[Part]:
    """Marked as `git diff --word-diff` marks it, so that it reads without colour."""
    if edit.part == "judge":
        yield f"was {edit.before}, is now {edit.after}"
        return
    before, after = edit.before.split(), edit.after.split()
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for at, (kind, start, end, new_start, new_end) in enumerate(steps):
        old, new = before[start:end], after[new_start:new_end]
        if kind == "equal":
            head, tail = _CONTEXT_WORDS * (at > 0), _CONTEXT_WORDS * (at < len(steps) - 1)
            yield " ".join(old if len(old) <= head + tail + 1 else [*old[:head], "…", *old[len(old) - tail :]])
        else:
            yield from [(f"[-{' '.join(old)}-]", "red")] if old else []
            yield from [(f"{{+{' '.join(new)}+}}", "green")] if new else []
        yield " "


def _remarks(found: "Status") -> Iterator[str]:
    traits = found.traits
    if screened := [name for name, trait in traits.items() if trait.screened]:
        yield f"Scores of {listed(screened)} include the offline screen's, which only counts phrases."
        if found.judge.kind == "offline":
            yield "With a credential, `rescore` has Claude replace them. `status --judge claude` shows the cost."
    if abstains := [name for name, trait in traits.items() if trait.abstains and trait.missing]:
        yield f"The offline screen abstains on {listed(abstains)}. Claude can score them."
    if blind := {name: trait.needs_context for name, trait in traits.items() if trait.needs_context}:
        yield (
            f"The store has no context for {count(max(blind.values()), 'message')}, so {listed(list(blind))} cannot be "
            "judged on them. Ingest their files again to add it."
        )
    if found.conflicts:
        holders = " and ".join(sorted(set(found.conflicts.values())))
        yield f"These names belong to the rubric {holders}: {', '.join(found.conflicts)}."
    if found.other_rubrics:
        yield f"This store also holds: {', '.join(found.other_rubrics)}. Pass --rubric NAME to see one."
    if found.derived_out_of_date:
        yield "A weight, threshold, phrase or the set of traits has changed. Updating derived values takes no call."
    if found.batches:
        yield f"{count(found.batches, 'batch')} to collect. A re-score does that."
    if (cost := found.refreshing) and cost.refused:
        yield f"The judge refused {count(cost.refused, 'message')}. `rescore` says how to ask again."
    if cost and cost.messages and not cost.calls:
        yield "Refreshing costs nothing: earlier answers cover it."
    elif cost and cost.calls:
        price = estimated_cost(cost.cost_usd, cost.cost_max_usd, from_usage=cost.from_usage)
        yield f"Refreshing takes {count(cost.calls, 'call')}: {'unknown price' if cost.cost_usd is None else price}."


def _next(found: "Status", flags: Mapping[str, object]) -> None:
    more = as_flags({**found.judge_settings, **flags})
    traits = found.traits.values()
    stale = any(trait.stale and not trait.abstains for trait in traits)
    due = stale or any(trait.missing > trait.needs_context and not trait.abstains for trait in traits)
    due = due and not (found.refreshing and not found.refreshing.messages)
    if due or found.derived_out_of_date or found.batches or found.conflicts:
        if stale and found.refreshing and found.refreshing.calls:
            line(f"To see the effect on a sample first: traitgraph try{more}")
        suggest(f"rescore{more}{' --take-over' if found.conflicts else ''}")
    elif imported := [trait.dimension for trait in traits if trait.imported]:
        say("Imported scores have no known wording, so no edit makes them stale. They are replaced only when named.")
        line(f"To see what an edit does: traitgraph try --against {old_wording(found.rubric)}{more}")
        line(f"To replace those that you edited, name them: traitgraph rescore --traits {imported[-1]}{more}")
    else:
        line("Nothing to refresh.")
