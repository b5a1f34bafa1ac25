"""Reads what the raters of each sample have done: what they answered, what they skipped, and how far they came."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache

from traitgraph.rubric.fingerprint import wording
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.scales import Value
from traitgraph.store.catalog import load_version
from traitgraph.store.labels import LabelsAndControls, read_labels_and_controls
from traitgraph.store.reading.cells import Cell, CellSorter
from traitgraph.store.samples import RecordedSample, cells_of_drawn, in_order_of_the_sheet, versions_labelled_under
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class EarlierWording:
    """A wording of a trait that labels answered, and that is not today's."""

    version: str
    description: str
    other_question: str | None
    """Which of `sees`, `unit` and `applies_if` has changed since, if any has."""


@dataclass(frozen=True, kw_only=True)
class TraitLabels:
    """One sample's labels on one trait."""

    labels: Mapping[str, Mapping[str, Value]]
    """By message and rater."""
    skipped: Set[str]
    """The messages that have no label, though one that comes later in the sample has."""
    unaskable: Set[str]
    to_do: int
    """How many questions come after the last that was answered."""
    reached: Counter[str | None]
    """By stratum, how many of the drawn messages come no later than that."""
    opened: Set[str]
    """The messages that a rater had opened, with their scores, before labelling them."""
    earlier_wording: EarlierWording | None


@dataclass(frozen=True)
class SampleWork:
    """A sample, and its labels on each trait that has any."""

    sample: RecordedSample
    answered: Mapping[str, TraitLabels]


def cells_for(rubric: Rubric, samples: Sequence[RecordedSample], by: str | None = None) -> CellSorter:
    """Return cells that are fine enough for these samples, the rubric's traits, and a split of the figures."""
    required = {part for trait in rubric.traits.values() for part in view_of(rubric, trait).required}
    required = required.union(*(each.design.parts for each in samples))
    return CellSorter([by, *(each.design.by for each in samples)], required, (each.drawn_at for each in samples))


def read_work(store: Store, rubric: Rubric, samples: Sequence[RecordedSample], cells: CellSorter) -> list[SampleWork]:
    """Return what has been done on each sample."""
    versions, load = versions_labelled_under(store) if samples else {}, cache(lambda id: load_version(store, id))
    work = []
    for sample in samples:
        opinions: dict[tuple[str, str], LabelsAndControls] = {}
        for page in in_pages(sample.ids):
            opinions |= read_labels_and_controls(store, page, rubric.renames)
        drawn, answered = cells_of_drawn(store, sample, cells), {}
        for name, trait in rubric.traits.items():
            given = {id: opinions[id, name] for id in drawn if (id, name) in opinions}
            then = ((each, old) for old in (name, trait.was or "") for each in versions.get((sample.id, old), ()))
            earlier = _earlier_wording(rubric, trait, [(id, load(id), old) for id, old in then])
            if found := _answered(sample, rubric, trait, drawn, given, earlier):
                answered[name] = found
        work.append(SampleWork(sample, answered))
    return work


def _answered(
    sample: RecordedSample,
    rubric: Rubric,
    trait: Trait,
    drawn: Mapping[str, Cell],
    opinions: Mapping[str, LabelsAndControls],
    earlier: EarlierWording | None,
) -> TraitLabels | None:
    required = view_of(rubric, trait).required
    unaskable = {id for id, cell in drawn.items() if not cell.lacks.isdisjoint(required)}
    own: dict[str, dict[str, Value]] = {}
    any_label: dict[str, dict[str, Value]] = defaultdict(dict)
    for id in opinions.keys() - unaskable:
        each = opinions[id]
        # A label that was given while browsing was not picked at random. It counts only once the sample has come to it.
        any_label[id] |= {rater: label for rater, label in each.labels_for(trait).items() if each.blind[rater] is False}
        if labels := each.sampled.get(sample.id, LabelsAndControls()).labels_for(trait):
            own[id] = labels
            any_label[id] |= labels
    done = {id for id, labels in any_label.items() if labels}
    reached = set(drawn) if sample.declared and own else _reached_by_raters(sample, own.keys(), done | unaskable)
    if not (labels_by_id := {id: any_label[id] for id in sorted(reached & done)}):
        return None
    return TraitLabels(
        labels=labels_by_id,
        skipped=reached - done - unaskable,
        unaskable=unaskable,
        to_do=len(drawn.keys() - reached - unaskable),
        reached=Counter(sample.design.stratum_of(drawn[id]) for id in reached & drawn.keys()),
        opened={
            id for id, labels in labels_by_id.items() if any(opinions[id].blind[rater] is False for rater in labels)
        },
        earlier_wording=earlier,
    )


def _reached_by_raters(sample: RecordedSample, answered: Set[str], settled: Set[str]) -> set[str]:
    """Return the fewest messages that the raters can have come to: in the app, on one sheet, or each in their share."""
    shares = [[id for id in share if id in sample.ids] for share in sample.shares]
    ways = [[sample.in_order_of_the_app()], shares or [in_order_of_the_sheet(sample.ids, sample.seed)]]
    return min(
        ({id for order in way for id in _reached(order, answered & set(order), settled)} for way in ways), key=len
    )


def _reached(order: Sequence[str], answered: Iterable[str], settled: Set[str]) -> set[str]:
    """Return the messages up to the last that was answered, and those right after it that need no answer."""
    places = {id: at for at, id in enumerate(order, 1)}
    end = max((places[id] for id in answered), default=0)
    while end < len(order) and order[end] in settled:
        end += 1
    return set(order[:end])


def _earlier_wording(
    rubric: Rubric, trait: Trait, answered: Iterable[tuple[str, Rubric, str]]
) -> EarlierWording | None:
    """Return the wording that is furthest from today's, of the versions answered, each with the trait's name then."""
    found = []
    for version, then, name in answered:
        if (old := then.traits.get(name)) and wording(then, old) != wording(rubric, trait):
            changed = (key for key in ("sees", "unit", "applies_if") if getattr(old, key) != getattr(trait, key))
            found.append(
                EarlierWording(version=version, description=old.description, other_question=next(changed, None))
            )
    return max(found, key=lambda each: bool(each.other_question), default=None)
