"""Draws messages at random for people to label, and records the draw.

For a trait of whole conversations it draws last messages, which get half of the rows beside other traits. If the store
has not changed, a further sample skips what is labelled.
"""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from pathlib import Path

from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.labels.sampled import cells_for, read_work
from traitgraph.labels.sharing import PAGE_SUFFIXES, files_for, shares_of
from traitgraph.labels.sheets import write_sheet
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import Rubric, Trait, Unit
from traitgraph.selection import Selection
from traitgraph.store.evaluations import evaluations_by_id
from traitgraph.store.reading.cells import CellSorter, property_to_split_by
from traitgraph.store.samples import (
    Design,
    RecordedSample,
    count_draws,
    in_order_of_the_sheet,
    population_of,
    read_samples,
    record_sample,
)
from traitgraph.store.selecting import cypher_filter
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class DrawnSample:
    """A sample that was drawn, and the sheets or pages that were written for it."""

    run: str
    file: Path
    """As it was named. With raters, theirs are written in its place."""
    files: Mapping[str, Path]
    """By rater."""
    messages_by_rater: Mapping[str, int]
    overlap: int
    """How many messages all the raters got."""
    size: int
    population: int
    """How many messages the traits can be asked of."""
    unit: Unit
    """`conversation` if all the traits are asked of whole conversations."""
    agents: int
    groups: int
    """How many agents, or values of a column, got a share each."""
    already_labelled: int
    """Messages that were passed over, because an earlier sample of the same population has their labels."""
    traits: Sequence[str]
    pass_fail_traits: Sequence[str]


def draw_sample(
    view: StoreView,
    file: Path,
    selection: Selection,
    *,
    size: int,
    by: str | None,
    seed: int | None,
    traits: Sequence[str],
    raters: Sequence[str],
    overlap: int,
) -> DrawnSample:
    """Draw messages at random, write a blind sheet or page for each rater, and record what they were drawn from."""
    files = files_for(file, raters)
    chosen = choose_sample(view, selection, size=size, by=by, seed=seed, traits=traits)
    shares = dict(zip(files, shares_of(chosen.ids, len(files), overlap), strict=True))
    try:
        _write_files(view, chosen, files, shares)
        run = chosen.record(view, list(shares.values()))
    except BaseException:
        # Labels on a sample that was never recorded would correct no figure.
        for each in filter(Path.is_file, files.values()):
            each.unlink()
        raise
    return DrawnSample(
        run=run,
        file=file,
        files={rater: each for rater, each in files.items() if rater},
        messages_by_rater={rater: len(ids) for rater, ids in shares.items() if rater},
        overlap=overlap,
        size=len(chosen.ids),
        population=sum(chosen.design.sizes.values()),
        unit="message" if any(each.unit == "message" for each in chosen.traits) else "conversation",
        agents=chosen.agents,
        groups=chosen.groups,
        already_labelled=chosen.already_labelled,
        traits=[each.name for each in chosen.traits],
        pass_fail_traits=[each.name for each in chosen.traits if each.scale.type == "pass_fail"],
    )


def _write_files(
    view: StoreView, chosen: "ChosenSample", files: Mapping[str | None, Path], shares: Mapping[str | None, list[str]]
) -> None:
    # Here, so that other commands do not wait for the template engine.
    from traitgraph.labels.page import write_page

    evaluations = evaluations_by_id(view.store, chosen.ids)
    for rater, file in files.items():
        write = write_page if file.suffix.lower() in PAGE_SUFFIXES else write_sheet
        try:
            write(file, view.rubric, chosen.traits, [evaluations[id] for id in shares[rater]], rater)
        except OSError as error:
            raise InputError(f"{file} cannot be written: {error.strerror or error}.") from None


@dataclass(frozen=True, kw_only=True)
class ChosenSample:
    """Messages that were drawn, and are not recorded as a sample yet."""

    ids: Sequence[str]
    traits: Sequence[Trait]
    selection: Selection
    design: Design
    seed: int
    agents: int
    groups: int
    already_labelled: int

    def record(self, view: StoreView, shares: Sequence[Sequence[str]] = ()) -> str:
        """Record the sample, and return its id."""
        names = [each.name for each in self.traits]
        return record_sample(
            view.store,
            self.ids,
            self.selection,
            self.design,
            seed=self.seed,
            rubric=view.rubric,
            traits=names,
            shares=shares,
        )


def choose_sample(
    view: StoreView, selection: Selection, *, size: int, by: str | None, seed: int | None, traits: Sequence[str]
) -> ChosenSample:
    """Draw messages at random, passing over those that an earlier sample of the same population has labels for."""
    if size < 1:
        raise InputError(f"a sample of {size} holds nothing. Give 1 or more.")
    rubric = view.rubric
    asked = rubric.select(traits) if traits else _usual_traits(rubric)
    store, selection = view.store, replace(selection, since=selection.since_utc)
    property_to_split_by(store, by)
    design = Design(
        by=by, required=[list(parts) for parts in sorted({(*view_of(rubric, each).required,) for each in asked})]
    )
    selected = dict(population_of(store, cypher_filter(store, selection), CellSorter([by], design.parts)))
    if not selected:
        raise InputError("no message is selected, so there is nothing to sample.")
    design, strata = (
        design.counting(selected.values()),
        {cell: design.stratum_of(cell) for cell in {*selected.values()}},
    )
    cells = [cell for cell, stratum in strata.items() if stratum]
    if not cells:
        raise InputError(
            f"no selected message has what the traits need: {', '.join(sorted(design.parts - {'ending'}))}."
        )
    if size < len(groups := {cell.group(by) for cell in cells}):
        among = "agents" if by == "agent" else f"values of {by}"
        raise InputError(
            f"{size:,} messages cannot be shared among {len(groups):,} {among}. Draw {len(groups):,} or more."
        )
    earlier = read_samples(store)
    alike = [each for each in earlier if (each.selection, each.design) == (selection, design)]
    labelled, seed = _labelled(store, rubric, alike, asked), count_draws(store) if seed is None else seed
    candidates = ((id, stratum) for id, cell in selected.items() if (stratum := strata[cell]) and id not in labelled)
    if not (ids := _draw(candidates, size, seed)):
        raise InputError("every selected message is labelled already, so there is nothing left to sample.")
    return ChosenSample(
        ids=ids,
        traits=asked,
        selection=selection,
        design=design,
        seed=seed,
        agents=len({cell.group("agent") for cell in cells}),
        groups=len(groups),
        already_labelled=len(labelled),
    )


def traits_of_sample(rubric: Rubric, sample: RecordedSample) -> Sequence[Trait]:
    """Return the rubric's traits that a sample was drawn for, by today's names."""
    if not sample.traits:
        return _usual_traits(rubric)
    return [trait for trait in rubric.traits.values() if trait.name in sample.traits or trait.was in sample.traits]


def _usual_traits(rubric: Rubric) -> tuple[Trait, ...]:
    return tuple((rubric.judged_traits or rubric.traits).values())


def _labelled(store: Store, rubric: Rubric, samples: Sequence[RecordedSample], traits: Sequence[Trait]) -> set[str]:
    """Return the messages on which one of these samples has answered all that the traits ask today."""
    found = set()
    for work in read_work(store, rubric, samples, cells_for(rubric, samples)):
        answered = [work.answered.get(trait.name) for trait in traits]
        if all(each and not each.earlier_wording for each in answered):
            found |= set.intersection(*(each.labels.keys() | each.unaskable for each in answered if each))
    return found


def _draw(candidates: Iterable[tuple[str, str]], size: int, seed: int) -> list[str]:
    """Return ids in random order. A stratum with too few messages for its share leaves the rest to the others."""
    lowest: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for id, stratum in candidates:
        insort(lowest[stratum], (digest(["sample", seed, id]), id))
        del lowest[stratum][size:]
    in_turn = filter(None, chain.from_iterable(zip_longest(*sorted(lowest.values()))))
    return in_order_of_the_sheet([id for _, id in in_turn][:size], seed)
