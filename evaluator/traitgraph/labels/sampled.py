"""Finds the labels that may correct a figure: those of random samples that cover the selected messages."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from traitgraph.labels.tuned import tuned_on
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import NOT_APPLICABLE, Value
from traitgraph.selection import Selection
from traitgraph.store.labels import consensus, read_labels_and_controls
from traitgraph.store.samples import RecordedSample, population_sizes, read_samples
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import Store

FEWEST_LABELS = 10

LabelsByMessage: TypeAlias = dict[str, dict[str, dict[str, Value]]]
"""By message, trait and rater."""


@dataclass(frozen=True, kw_only=True)
class SampledLabels:
    """The samples that can be used for a selection, and what their raters said."""

    samples: Sequence[RecordedSample]
    labels: Mapping[str, Mapping[str, Value]]
    """By message and trait, what the raters said between them."""
    caveats: Sequence[str]

    def stratum_of(self, agent: str) -> str | None:
        """Return the agent's name if its messages were drawn apart, or `None` if they were drawn with the rest."""
        return agent if any(each.by_agent or each.selection.agent == agent for each in self.samples) else None

    @cached_property
    def agents(self) -> set[str]:
        """Those whose messages could have been drawn."""
        return {agent for each in self.samples for agent in each.population}


def sampled_labels(store: Store, rubric: Rubric, selection: Selection) -> SampledLabels:
    """Return the labels of the samples that cover the selection, with what their reader should know."""
    every = [each for each in read_samples(store) if selection.agent in (None, *each.population)]
    labels = {each.id: _labels_of(store, rubric, each) for each in every}
    labelled = [each for each in every if labels[each.id]]
    usable, caveats = [], []
    for at, sample in enumerate(labelled):
        enough = (each for each in labelled[at + 1 :] if len(labels[each.id]) >= FEWEST_LABELS)
        if not _covers(sample.selection, selection):
            caveats.append(f"The sample {sample.id} is left out: it was drawn under narrower filters than these.")
        elif any(each.selection == sample.selection and each.population != sample.population for each in enough):
            caveats.append(f"The sample {sample.id} is left out: a later one was drawn after the store had changed.")
        else:
            usable.append(sample)
            caveats += _doubts(store, sample, labels[sample.id])
    if every and not labelled:
        caveats.append(f"The sample {every[-1].id} has no labels yet. Give its sheet to `traitgraph calibrate`.")
    merged: LabelsByMessage = defaultdict(lambda: defaultdict(dict))
    for id, traits in (item for sample in usable for item in labels[sample.id].items()):
        for name, by_rater in traits.items():
            merged[id][name] |= by_rater
    caveats += _leave_out_tuned(store, rubric, merged)
    agreed = {
        id: {name: label for name, by_rater in traits.items() if (label := consensus(by_rater.values())) is not None}
        for id, traits in merged.items()
    }
    return SampledLabels(samples=usable, labels=agreed, caveats=caveats)


def _leave_out_tuned(store: Store, rubric: Rubric, labels: LabelsByMessage) -> list[str]:
    """Remove the labels that each trait's present wording was tuned on, and return a caveat for each such trait."""
    caveats = []
    for name in sorted({name for traits in labels.values() for name in traits}):
        if tuned := [id for id in tuned_on(store, rubric.traits[name]) if name in labels.get(id, ())]:
            caveats.append(
                f"The labels of {name} on {len(tuned):,} messages are left out: its wording was tuned on them."
            )
        for id in tuned:
            del labels[id][name]
    return caveats


def _labels_of(store: Store, rubric: Rubric, sample: RecordedSample) -> LabelsByMessage:
    found: LabelsByMessage = defaultdict(dict)
    for page in in_pages(sample.ids):
        for (id, name), opinions in read_labels_and_controls(store, page, rubric.renames).items():
            given = opinions.sampled.get(sample.id)
            if given and name in rubric.traits and (labels := given.labels_for(rubric.traits[name])):
                found[id][name] = labels
    return dict(found)


def _covers(drawn_from: Selection, wanted: Selection) -> bool:
    """Say whether a draw could have reached every wanted message of the agents that it was drawn from."""
    if drawn_from.limit is not None:
        return drawn_from == wanted
    since, wanted_since = drawn_from.since_utc, wanted.since_utc
    reaches_back = since is None or (wanted_since is not None and since <= wanted_since)
    return reaches_back and drawn_from.where in (None, wanted.where)


def _doubts(store: Store, sample: RecordedSample, labels: LabelsByMessage) -> Iterator[str]:
    # A sheet comes with some cells marked as not applicable, which shows nothing of a rater's work.
    begun = {name for each in labels.values() for name, given in each.items() if {*given.values()} != {NOT_APPLICABLE}}
    done = sum(begun <= each.keys() for each in labels.values())
    if done < len(sample.ids):
        yield (
            f"The sample {sample.id} is only partly labelled: {done:,} of {len(sample.ids):,} messages. "
            "The estimate holds if the rater worked down the sheet, and not if they skipped the hard ones."
        )
    then, now = sum(sample.population.values()), sum(population_sizes(store, sample.selection).values())
    if now > then:
        yield (
            f"The store has grown from {then:,} to {now:,} messages since the sample {sample.id} was drawn. "
            "The estimate assumes that the judge errs on the new ones as on the old."
        )
