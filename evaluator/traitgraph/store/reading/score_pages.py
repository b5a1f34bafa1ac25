"""Reads the numbers of many messages a page at a time, as arrays."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from traitgraph.rubric.model import Rubric
from traitgraph.stats.grouped import Numbers
from traitgraph.store.properties import VERDICT
from traitgraph.store.reading.census import Census
from traitgraph.store.reading.measures import measures, on_scale
from traitgraph_graph.store import CypherFilter, Store

_PAGE = 5000


@dataclass(frozen=True, kw_only=True)
class ScorePage:
    """Some messages, in the order of their ids."""

    ids: Sequence[str]
    agents: Sequence[str | None]
    verdicts: Sequence[str | None]
    times: Numbers
    """When each was written, in milliseconds since 1970."""
    clusters: Sequence[str | None]
    """Each one's case, or else its conversation."""
    sample_parts: Sequence[str | None]
    values: Numbers
    """A row for each message, and a column for each of the rubric's measures."""


def score_pages(store: Store, within: CypherFilter, rubric: Rubric, census: Census) -> Iterator[ScorePage]:
    """Yield the selected messages' numbers. The next page is read while the caller works on this one."""
    every = measures(rubric)
    parameters = {
        "measures": [each.as_parameter() for each in every],
        "keys": [each.keys[0] for each in every],
        "on_scale": on_scale(rubric.traits.values(), census),
        "verdict": VERDICT.key(rubric.name),
    }

    def read(after: str) -> list[list[Any]]:
        (row,) = store.read("report/scores", within, after=after, limit=_PAGE, **parameters)
        return list(row["messages"])

    with ThreadPoolExecutor(1) as reader:
        messages = read("")
        while messages:
            ids, agents, verdicts, times, clusters, parts, values = zip(*messages, strict=True)
            following = reader.submit(read, ids[-1]) if len(ids) == _PAGE else None
            yield ScorePage(
                ids=ids,
                agents=agents,
                verdicts=verdicts,
                times=np.array(times, dtype=float),
                clusters=clusters,
                sample_parts=parts,
                values=np.array(values, dtype=float),
            )
            messages = following.result() if following else []
