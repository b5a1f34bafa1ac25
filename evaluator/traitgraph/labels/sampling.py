"""Draws messages at random for people to label, and records the draw."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from pathlib import Path

from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.labels.sheets import check_sheet_name, write_sheet
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.selection import Selection
from traitgraph.store.evaluations import evaluations_by_id
from traitgraph.store.labels import read_labels_and_controls
from traitgraph.store.samples import RecordedSample, population_of, population_sizes, read_samples, record_sample
from traitgraph.store.selecting import cypher_filter, in_pages
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class DrawnSample:
    """A sample that was drawn, and the sheet that was written for it."""

    run: str
    file: Path
    size: int
    population: int
    agents: int
    already_labelled: int
    """Messages that were passed over, because an earlier sample of the same population has their labels."""
    traits: Sequence[str]


def is_by_agent(by: str | None) -> bool:
    """Say whether `--by` asks for a split by agent, which is the only one that there is."""
    if by not in (None, "agent"):
        raise InputError(f'--by takes agent; not "{by}".')
    return by is not None


def draw_sample(
    view: StoreView,
    file: Path,
    selection: Selection,
    *,
    size: int,
    by_agent: bool,
    seed: int | None,
    traits: Sequence[str],
) -> DrawnSample:
    """Draw messages at random, write a blind sheet of them, and record what they were drawn from."""
    check_sheet_name(file)
    chosen = choose_sample(view, selection, size=size, by_agent=by_agent, seed=seed, traits=traits)
    evaluations = evaluations_by_id(view.store, chosen.ids)
    write_sheet(file, view.rubric, chosen.traits, [evaluations[id] for id in chosen.ids])
    return DrawnSample(
        run=chosen.record(view.store),
        file=file,
        size=len(chosen.ids),
        population=sum(chosen.population.values()),
        agents=len(chosen.population),
        already_labelled=chosen.already_labelled,
        traits=[each.name for each in chosen.traits],
    )


@dataclass(frozen=True, kw_only=True)
class ChosenSample:
    """Messages that were drawn, and are not recorded as a sample yet."""

    ids: Sequence[str]
    traits: Sequence[Trait]
    selection: Selection
    population: Mapping[str, int]
    by_agent: bool
    already_labelled: int

    def record(self, store: Store) -> str:
        """Record the sample, and return its id."""
        names = [each.name for each in self.traits]
        return record_sample(store, self.ids, self.selection, self.population, by_agent=self.by_agent, traits=names)


def choose_sample(
    view: StoreView, selection: Selection, *, size: int, by_agent: bool, seed: int | None, traits: Sequence[str]
) -> ChosenSample:
    """Draw messages at random, passing over those that an earlier sample of the same population has labels for."""
    if size < 1:
        raise InputError(f"a sample of {size} holds nothing. Give 1 or more.")
    rubric = view.rubric
    asked = rubric.select(traits) if traits else _usual_traits(rubric)
    store, selection = view.store, replace(selection, since=selection.since_utc)
    population, earlier = population_sizes(store, selection), read_samples(store)
    if not population:
        raise InputError("no message is selected, so there is nothing to sample.")
    if by_agent and size < len(population):
        raise InputError(f"{size:,} messages cannot be shared among {len(population):,} agents. Raise --size.")
    alike = [each for each in earlier if (each.selection, each.population) == (selection, population)]
    labelled = _labelled(store, rubric, alike, [each.name for each in asked])
    candidates = (each for each in population_of(store, cypher_filter(store, selection)) if each[0] not in labelled)
    ids = _draw(candidates, size, len(earlier) if seed is None else seed, by_agent=by_agent)
    if not ids:
        raise InputError("every selected message is labelled already, so there is nothing left to sample.")
    return ChosenSample(
        ids=ids,
        traits=asked,
        selection=selection,
        population=population,
        by_agent=by_agent,
        already_labelled=len(labelled),
    )


def traits_of_sample(rubric: Rubric, sample: RecordedSample) -> Sequence[Trait]:
    """Return the rubric's traits that a sample was drawn for, by today's names."""
    if not sample.traits:
        return _usual_traits(rubric)
    return [trait for trait in rubric.traits.values() if trait.name in sample.traits or trait.was in sample.traits]


def _usual_traits(rubric: Rubric) -> tuple[Trait, ...]:
    return tuple((rubric.judged_traits or rubric.traits).values())


def _labelled(store: Store, rubric: Rubric, samples: Sequence[RecordedSample], traits: Sequence[str]) -> set[str]:
    """Return the messages that have a label from one of these samples on each of the traits."""
    found = set()
    for sample in samples:
        for page in in_pages(sample.ids):
            opinions = read_labels_and_controls(store, page, rubric.renames)
            for id in page:
                given = ((opinions[id, name].sampled.get(sample.id), rubric.traits[name]) for name in traits)
                if all(labels and labels.labels_for(trait) for labels, trait in given):
                    found.add(id)
    return found


def _draw(candidates: Iterable[tuple[str, str]], size: int, seed: int, *, by_agent: bool) -> list[str]:
    """Return ids in random order. An agent with too few messages for its share leaves the rest to the others."""
    lowest: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for id, agent in candidates:
        kept = lowest[agent if by_agent else ""]
        insort(kept, (digest(["sample", seed, id]), id))
        del kept[size:]
    in_turn = filter(None, chain.from_iterable(zip_longest(*sorted(lowest.values()))))
    # Shuffled again, or a row's place in the sheet would give its agent away.
    return sorted([id for _, id in in_turn][:size], key=lambda id: digest(["order", seed, id]))
