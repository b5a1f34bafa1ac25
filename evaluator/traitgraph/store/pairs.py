"""Reads two agents' replies side by side."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from traitgraph.rubric.model import META_PART
from traitgraph.store.properties import FINGERPRINT, META, SCORE, NodeScores
from traitgraph.store.selecting import Narrowing
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True, slots=True)
class PairableReply:
    """A reply's scores, with the values by which it is paired and clustered."""

    id: str
    agent: str
    key: str | None
    cluster: str | None
    prompt: str | None
    """Its start."""
    scores: NodeScores


def count_shared(store: Store, within: Narrowing, agents: Sequence[str], pair_by: str) -> int:
    """Return how many pairs two agents' replies would make."""
    shared: int = store.read("pairs/shared", within, agents=list(agents), key=_property(pair_by))[0]["shared"]
    return shared


def stream_replies(
    store: Store, within: Narrowing, agents: Sequence[str], traits: Iterable[str], *, pair_by: str, cluster_by: str
) -> Iterator[PairableReply]:
    """Yield the agents' replies in the order of their keys."""
    keys = [family.key(trait) for trait in traits for family in (SCORE, FINGERPRINT)]
    columns = {"key": _property(pair_by), "cluster": _property(cluster_by)}
    for row in store.stream("pairs/replies", within, agents=list(agents), keys=keys, **columns):
        scores = NodeScores(dict(zip(keys, row.pop("values"), strict=True)))
        yield PairableReply(**row, scores=scores)


def _property(field: str) -> str:
    """Return the property behind `id`, `prompt`, `conversation` or `meta.KEY`."""
    if field.startswith(META_PART):
        return META.key(field.removeprefix(META_PART))
    return "source_id" if field == "id" else field
