"""From the tallies of some traits to their verdicts, for `compare` and `replay` alike."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from traitgraph.comparing.differences import TraitDifference
from traitgraph.comparing.doubts import GateVerdict, worst_of
from traitgraph.comparing.pair_tally import TraitTally
from traitgraph.stats.paired import clusters_needed, differing, out_of_reach


def verdicts(
    tallies: Mapping[str, TraitTally], b: str, how_to_fill: Callable[[TraitTally], str]
) -> dict[str, TraitDifference]:
    """Test the tallies together. `how_to_fill` says what would get the scores that B lacks."""
    tests = {(name, choice): test for name, each in tallies.items() for choice, test in each.tests.items()}
    at_worst = {(name, None): each.at_worst for name, each in tallies.items() if each.at_worst.pairs}
    moved, too_few, found = differing(tests), out_of_reach(tests), {}
    # Where no loss could be shown, any loss stops the gate, so one that the gaps could hide does too.
    stopped_at_worst = differing(tests | at_worst) | out_of_reach(tests | at_worst)
    for name, tally in tallies.items():
        each = tally.result(name, {choice for tested, choice in moved if tested == name}, tests)
        doubt = _doubt_of_gaps(tally, b, how_to_fill(tally), fails_at_worst=(name, None) in stopped_at_worst)
        if all((name, choice) in too_few for choice in tally.tests):
            needed = clusters_needed(len(tests))
            doubt = _doubt_of_the_sample(each, needed) or doubt or _doubt_of_too_few(each, tally, b, needed)
        # A gain that the replies which B lacks could undo is not reported as one.
        found[name] = doubted_unless_worse(each, doubt)
    return found


def doubted(found: TraitDifference, doubt: str | None) -> TraitDifference:
    """Return the figures with this doubt, if there is one, in place of their verdict."""
    return replace(found, doubt=doubt, verdict=None, moved=False) if doubt else found


def doubted_unless_worse(found: TraitDifference, doubt: str | None) -> TraitDifference:
    """Return the figures as `doubted` does, but let a loss stand."""
    return found if found.verdict == "worse" else doubted(found, doubt)


def gate_result(found: Iterable[TraitDifference]) -> GateVerdict:
    """Return `fail` if a trait got worse. Else `cannot_tell` if one has a doubt, or none could be compared."""
    return worst_of(
        "fail" if each.verdict == "worse" else "cannot_tell" if each.doubt else "pass"
        for each in found
        if each.pairs or each.doubt
    )


def _doubt_of_the_sample(found: TraitDifference, needed: int) -> str | None:
    """Return why cases that are too few to fail B cannot pass it either, if a sample has left out others."""
    if found.unsampled:
        return (
            f"it takes {needed} cases to find a loss, and the sample leaves {found.clusters} with a score on both "
            "sides. To settle it, judge more with `traitgraph rescore --sample 100%`"
        )
    return None


def _doubt_of_too_few(found: TraitDifference, tally: TraitTally, b: str, needed: int) -> str | None:
    """Return why cases that are too few to fail B cannot pass it either, if it is lower on them."""
    is_lower = (found.difference or 0.0) * (1 if tally.trait.polarity == "positive" else -1) < 0
    if is_lower:
        return (
            f"{b} does less well, and it takes {needed} cases to tell that from chance, where "
            f"{found.clusters} can be paired. To settle it, run both agents on at least {needed}"
        )
    return None


def _doubt_of_gaps(tally: TraitTally, b: str, remedy: str, *, fails_at_worst: bool) -> str | None:
    """Return why B cannot be said to be no worse, if that hangs on the scores that it lacks."""
    lacking = tally.unscored_of_b + tally.absent_of_b
    if tally.longer_of_b and ((fails_at_worst and tally.is_lower_at_worst) or not tally.applies_to_b):
        return (
            f"{tally.longer_of_b:,} conversations of {b} go on after the paired reply, so their scores are in no pair. "
            "To settle it, pair whole conversations with --pair-by case, opening or meta.KEY"
        )
    if tally.applies_to_a and not tally.applies_to_b:
        return f"no reply of {b} has a score for it. " + (
            remedy if lacking else "To leave it out, name the others with --traits"
        )
    if lacking and fails_at_worst and tally.is_lower_at_worst:
        return f"{b} lacks {lacking:,} scores, and with the worst it would not pass. {remedy}"
    return None
