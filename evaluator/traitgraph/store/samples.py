"""Samples: the messages that were drawn at random, and the population that they were drawn from."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime

from traitgraph.hashing import digest
from traitgraph.rubric.model import Rubric
from traitgraph.selection import Selection
from traitgraph.store.catalog import save_version
from traitgraph.store.reading.cells import NO_GROUP, Cell, CellSorter
from traitgraph.store.runs import finish_run, new_run_id, start_run
from traitgraph_graph.store import CypherFilter, Store
from traitgraph_graph.values import plain


@dataclass(frozen=True, kw_only=True)
class Design:
    """Which of the selected messages a draw could take, and among which strata it was shared equally."""

    by: str | None = None
    required: Sequence[Sequence[str]] = ((),)
    """For each trait, the parts that it requires. A message could be drawn if it has those of any."""
    sizes: Mapping[str, int] = field(default_factory=dict)
    """By stratum, how many messages could be drawn."""

    @property
    def parts(self) -> set[str]:
        return {part for parts in self.required for part in parts}

    def stratum_of(self, cell: Cell) -> str | None:
        """Return the name of a cell's stratum, or `None` if no trait can be asked of its messages."""
        if not any(cell.lacks.isdisjoint(parts) for parts in self.required):
            return None
        # Beside traits of replies, one of whole conversations would get few labels, so their ends are drawn apart.
        is_apart = "ending" in self.parts and "ending" not in cell.lacks
        return _stratum(cell.group(self.by), is_apart=is_apart)

    def counting(self, cells: Iterable[Cell]) -> "Design":
        """Return the design with its sizes, given the cell of each selected message."""
        return replace(self, sizes=dict(Counter(filter(None, map(self.stratum_of, cells)))))


def _stratum(group: str, *, is_apart: bool) -> str:
    """Return a stratum's name. It is a hash, since a column's value may have to be redacted or deleted later."""
    return digest([group, is_apart], 12)


@dataclass(frozen=True, kw_only=True)
class RecordedSample:
    """A sample as the store remembers it."""

    id: str
    """That of its run."""
    ids: frozenset[str]
    selection: Selection
    design: Design
    seed: int
    declared: bool
    """Whether it was drawn elsewhere, and the user vouched for it."""
    drawn_at: datetime
    traits: Sequence[str]
    """The traits that the sample asks about. Empty where that was not recorded."""
    shares: Sequence[Sequence[str]] = ()
    """If it was shared among raters, the ids in each one's file, in their order."""

    def could_draw(self, cell: Cell) -> bool:
        """Say whether the sample would have had a cell's messages to draw from, had they been stored by then."""
        return self.selection.agent in (None, cell.group("agent")) and self.design.stratum_of(cell) is not None

    def in_order_of_the_app(self) -> list[str]:
        """Return the ids in a random order that is the same for all: however far raters come, theirs is a sample."""
        return sorted(self.ids, key=lambda id: digest([self.id, id]))


def in_order_of_the_sheet(ids: Iterable[str], seed: int) -> list[str]:
    """Return drawn ids shuffled again, or a row's place in the sheet would give its agent away."""
    return sorted(ids, key=lambda id: digest(["order", seed, id]))


def population_of(store: Store, within: CypherFilter, cells: CellSorter) -> Iterator[tuple[str, Cell]]:
    """Yield each selected message's id and cell."""
    known: dict[Cell, Cell] = {}
    for row in store.stream_as_sent("samples/population", within, **cells.parameters):
        for id, agent, described in row["messages"]:
            cell = cells.of(agent, described)
            yield id, known.setdefault(cell, cell)


def cells_of_drawn(store: Store, sample: RecordedSample, cells: CellSorter) -> dict[str, Cell]:
    """Return the cell of each message that a sample drew."""
    rows = store.read("samples/drawn", id=sample.id, **cells.parameters)
    return {row["id"]: cells.of(row["agent"], row["cell"]) for row in rows}


def record_sample(
    store: Store,
    ids: Collection[str],
    selection: Selection,
    design: Design,
    *,
    seed: int = 0,
    rubric: Rubric | None = None,
    traits: Sequence[str] = (),
    shares: Sequence[Sequence[str]] = (),
) -> str:
    """Record that these messages are a random sample of the selection, and return the sample's id.

    One with no `rubric` was drawn elsewhere.
    """
    run, since = new_run_id(), selection.since_utc
    properties = {
        "declared": rubric is None,
        "filters": json.dumps(asdict(selection) | {"since": since and since.isoformat()}),
        "design": json.dumps(asdict(design) | {"seed": seed}),
        "shares": json.dumps(shares) if len(shares) > 1 else None,
    }
    versions = [save_version(store, rubric)] if rubric else []
    start_run(store, run, "sample", rubric=rubric, traits=traits, versions=versions)
    store.write("samples/record", id=run, properties=properties, ids=list(ids))
    finish_run(store, run, "finished")
    return run


def read_samples(store: Store) -> list[RecordedSample]:
    """Return every sample that has not been removed, oldest first."""
    samples: list[RecordedSample] = []
    for number, row in enumerate(store.read("samples/list")):
        if (node := row["sample"])["removed"]:
            continue
        filters, design = json.loads(node["filters"]), json.loads(node["design"] or "null")
        if design is None:
            # Format 2 kept each agent's size, and no seed. Unless one was given, that was the sample's number.
            sizes = Counter[str]()
            for agent, size in zip(node["agents"], node["agent_sizes"], strict=True):
                sizes[_stratum(agent if node["by_agent"] else NO_GROUP, is_apart=False)] += size
            design = {"by": "agent" if node["by_agent"] else None, "required": [[]], "sizes": dict(sizes)}
        samples.append(
            RecordedSample(
                id=node["id"],
                ids=frozenset(row["ids"]),
                selection=Selection(
                    **filters | {"since": filters["since"] and datetime.fromisoformat(filters["since"])}
                ),
                seed=design.pop("seed", number),
                design=Design(**design),
                declared=node["declared"],
                drawn_at=plain(node["started_at"]),
                traits=node["traits"] or (),
                shares=json.loads(node["shares"] or "[]"),
            )
        )
    return samples


def count_draws(store: Store) -> int:
    """Return how many samples were ever recorded, those that have been removed too."""
    return len(store.read("samples/list"))


def remove_sample(store: Store, id: str) -> None:
    """Take a sample out of every list and estimate. Its labels stay, as labels that belong to no sample."""
    store.write("samples/remove", id=id)


def versions_labelled_under(store: Store) -> dict[tuple[str, str], list[str]]:
    """Return, by sample and the trait's name then, the versions of the rubric whose questions its labels answer."""
    return {(row["sample"], row["trait"]): row["versions"] for row in store.read("samples/wordings")}


def has_sampled_labels(store: Store) -> bool:
    """Say whether any label belongs to a sample."""
    return bool(store.read("samples/any_labelled")[0]["found"])
