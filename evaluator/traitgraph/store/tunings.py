"""What is remembered of tuning: which labels a wording was fitted to, and how often the held-out ones were used."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from traitgraph.rubric.model import Trait
from traitgraph_graph.store import Store, Transaction


@dataclass(frozen=True, kw_only=True)
class PastTuning:
    """A run of `tune`."""

    learned_from: frozenset[str]
    """The ids of the messages."""
    tuned_from: str | None
    tuned_to: str | None
    """The words of its candidate, if it got as far as one. `tuned_from` has those that it started with."""


def past_tunings(store: Store, trait: Trait) -> list[PastTuning]:
    """Return the runs that tuned a trait, under its name or its earlier one."""
    return [
        PastTuning(learned_from=frozenset(row["ids"]), tuned_from=row["tuned_from"], tuned_to=row["tuned_to"])
        for row in store.read("tunings/list", names=_names(trait))
    ]


def record_learning(store: Store, run: str, ids: Collection[str]) -> None:
    """Record that a run's proposer may be shown these messages, with their labels."""
    store.write("tunings/learned_from", run=run, ids=list(ids))


def record_candidate(store: Store, run: str, *, tuned_from: str, tuned_to: str) -> None:
    """Record the words that a run's search started and ended with."""
    store.write("tunings/candidate", run=run, tuned_from=tuned_from, tuned_to=tuned_to)


def consultations(store: Store, trait: Trait) -> set[str]:
    """Return the fingerprints that have been measured against a trait's held-out labels, each with a hash of those."""
    recorded = (each.partition(" ") for row in store.read("tunings/consultations") for each in row["consulted"])
    return {test for name, _, test in recorded if name in _names(trait)}


def record_consultations(store: Store, run: str, tests: Iterable[tuple[str, str]]) -> None:
    """Record that a run looks at held-out labels, from pairs of a trait's name and what tells that test from others."""
    store.write("tunings/consult", run=run, consulted=[f"{trait} {test}" for trait, test in tests])


def forget_proposals(transaction: Transaction, ids: Sequence[str]) -> None:
    """Take the words out of the proposals that may have been written from these messages, and so may quote them."""
    transaction.write("tunings/forget_proposals", ids=list(ids))


def _names(trait: Trait) -> list[str]:
    return [trait.name, *([trait.was] if trait.was else [])]
