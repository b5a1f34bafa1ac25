"""Notices pairs that were picked by the very score that is compared. Those move towards the mean by chance alone."""

from math import sqrt

from traitgraph.comparing.pair_tally import TraitTally
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.selection import EVERYTHING, Selection
from traitgraph.store.properties import names_mentioned
from traitgraph.store.reading.census import take_census
from traitgraph.store.reading.measures import of_trait
from traitgraph.store.reading.scores import means_of
from traitgraph.store.selecting import cypher_filter
from traitgraph_graph.store import Store

_BY_CHANCE = 0.001
_ERRORS_APART = 3.3
"""Two random parts of one agent's replies are this many standard errors apart as seldom as that."""
_LEAST_SHARE_OF_THE_SCALE = 0.25
_REMEDY = (
    "Cases that were picked by their scores change by chance alone. To settle it, run both agents on all the cases, or "
    "use `traitgraph replay --control`"
)


def doubt_of_the_filter(selection: Selection, rubric: Rubric, trait: Trait) -> str | None:
    """Return why a trait has no verdict, if `--where` selects by its score, or by what is derived from that."""
    if names_mentioned(selection.where or "") & {trait.name, trait.dimension, rubric.name}:
        return f"--where selects by that very score. {_REMEDY}"
    return None


def doubt_of_the_unpaired(tally: TraitTally, a: str, b: str) -> str | None:
    """Return why a trait has no verdict, if B has answered just the cases on which A did badly, or well."""
    (paired, of_paired, _), (others, of_others, _) = tally.of_a
    count, total, squares = tally.of_a.sum(axis=0)
    if not (paired and others):
        return None
    apart = abs(of_paired / paired - of_others / others)
    if apart < _LEAST_SHARE_OF_THE_SCALE * tally.trait.scale.width:
        return None
    errors = apart / sqrt((squares / count - (total / count) ** 2) * (1 / paired + 1 / others))
    # A few replies that are wholly divided by their scores are the root of their number apart, and no further.
    is_picked = round(errors, 6) >= round(min(_ERRORS_APART, sqrt(max(count, 4))), 6)
    return f"{a} scored very differently on the cases that {b} has not answered. {_REMEDY}" if is_picked else None


def doubt_of_the_unselected(
    store: Store, selection: Selection, rubric: Rubric, tally: TraitTally, agents: tuple[str, str], selected_of_b: int
) -> str | None:
    """Return why a trait has no verdict, if the filters leave only A's failures, and B has answered nothing else."""
    (a, b), trait, (paired, total, _) = agents, tally.trait, tally.of_a[0]
    all_fail_at = 0.0 if trait.scale.type == "pass_fail" else rubric.flag_at
    if selection == EVERYTHING or not paired or not trait.is_as_bad_as(total / paired, all_fail_at):
        return None
    everywhere = means_of(store, cypher_filter(store, Selection(agent=a)), [of_trait(trait)], {}).get(trait.name)
    shortfall = trait.goodness(everywhere.mean) - trait.goodness(total / paired) if everywhere else 0.0
    if (1 - shortfall) ** paired > _BY_CHANCE:
        return None
    if take_census(store, (), Selection(agent=b)).messages > selected_of_b:
        return None
    return f"{b} has answered only cases that {a} failed. {_REMEDY}"
