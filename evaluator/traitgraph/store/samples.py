"""Samples: the messages that were drawn at random, and the population that they were drawn from."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from traitgraph.selection import Selection
from traitgraph.store.runs import finish_run, new_run_id, start_run
from traitgraph.store.selecting import cypher_filter
from traitgraph_graph.store import CypherFilter, Store
from traitgraph_graph.values import plain

NO_AGENT = ""
"""Stands for the agent of the messages that have none."""


@dataclass(frozen=True, kw_only=True)
class RecordedSample:
    """A sample as the store remembers it."""

    id: str
    """That of its run."""
    ids: frozenset[str]
    selection: Selection
    population: Mapping[str, int]
    """By agent, how many messages it was drawn from."""
    by_agent: bool
    declared: bool
    """Whether it was drawn elsewhere, and the user vouched for it."""
    drawn_at: datetime
    traits: Sequence[str]
    """The traits that the sample asks about. Empty where that was not recorded."""


def population_of(store: Store, within: CypherFilter) -> Iterator[tuple[str, str]]:
    """Yield each selected message's id and agent."""
    return ((row["id"], row["agent"] or NO_AGENT) for row in store.stream("samples/population", within))


def population_sizes(store: Store, selection: Selection) -> dict[str, int]:
    """Return how many of the selected messages each agent wrote."""
    return {row["agent"]: row["messages"] for row in store.read("samples/sizes", cypher_filter(store, selection))}


def record_sample(
    store: Store,
    ids: Collection[str],
    selection: Selection,
    population: Mapping[str, int],
    *,
    by_agent: bool = False,
    declared: bool = False,
    traits: Sequence[str] = (),
) -> str:
    """Record that these messages are a random sample of the selection, and return the sample's id."""
    run, since = new_run_id(), selection.since_utc
    properties = {
        "by_agent": by_agent,
        "declared": declared,
        "traits": list(traits),
        "filters": json.dumps(asdict(selection) | {"since": since and since.isoformat()}),
        "agents": list(population),
        "agent_sizes": list(population.values()),
    }
    start_run(store, run, "sample")
    store.write("samples/record", id=run, properties=properties, ids=list(ids))
    finish_run(store, run, "finished")
    return run


def read_samples(store: Store) -> list[RecordedSample]:
    """Return every sample, oldest first."""
    samples = []
    for row in store.read("samples/list"):
        node = row["sample"]
        filters = json.loads(node["filters"])
        samples.append(
            RecordedSample(
                id=node["id"],
                ids=frozenset(row["ids"]),
                selection=Selection(
                    **filters | {"since": filters["since"] and datetime.fromisoformat(filters["since"])}
                ),
                population=dict(zip(node["agents"], node["agent_sizes"], strict=True)),
                by_agent=node["by_agent"],
                declared=node["declared"],
                drawn_at=plain(node["started_at"]),
                traits=node["traits"] or (),
            )
        )
    return samples


def has_sampled_labels(store: Store) -> bool:
    """Say whether any label belongs to a sample."""
    return bool(store.read("samples/any_labelled")[0]["found"])
