"""Decides whether a file of labels is a sample's, and so may correct a rate.

It is if `sample` drew all its messages, or if it has all of one sample.
"""

from collections.abc import Set
from dataclasses import replace

from traitgraph.selection import Selection
from traitgraph.store.reading.cells import CellSorter
from traitgraph.store.samples import Design, RecordedSample, population_of, read_samples, record_sample
from traitgraph.store.selecting import cypher_filter
from traitgraph_graph.store import Store


def samples_behind(store: Store, labelled: Set[str]) -> tuple[dict[str, RecordedSample], list[str]]:
    """Return the sample of each labelled message that has one, and notices for the user.

    A file is a sample's if it holds only messages that were drawn, or all that one sample drew. Labels that were
    picked in some other way stay out, even where one happens to fall on a message that was drawn.
    """
    samples = sorted(read_samples(store), key=lambda each: (len(each.ids & labelled), -len(each.ids)))
    found = {id: sample for sample in samples for id in sample.ids & labelled}
    if len(found) == len(labelled):
        return found, []
    found = {id: sample for id, sample in found.items() if sample.ids <= labelled}
    if found:
        return found, [f"no sample drew {len(labelled) - len(found):,} of its messages, so `estimate` leaves those out"]
    if samples and len(samples[-1].ids & labelled) * 2 > len(labelled):
        return {}, [f"it mixes part of the sample {samples[-1].id} with other messages, so `estimate` will not use it"]
    return {}, []


def declare_random(store: Store, labelled: Set[str], selection: Selection) -> None:
    """Record those of the labelled messages that are selected as a random sample of the selection, once."""
    selection = replace(selection, since=selection.since_utc)
    population = dict(population_of(store, cypher_filter(store, selection), CellSorter((), ())))
    ids = population.keys() & labelled
    if ids and not any(ids <= each.ids and each.selection == selection for each in read_samples(store)):
        record_sample(store, ids, selection, Design().counting(population.values()))
