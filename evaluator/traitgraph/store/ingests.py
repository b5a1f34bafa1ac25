"""Which ingest last had each message. That tells an agent's rerun from its earlier replies."""

from collections.abc import Iterable, Sequence

from traitgraph.store.reading.pairs import PairKey
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import CypherFilter, Store
from traitgraph_graph.values import plain

_IDS_AT_ONCE = 5000


def time_of_the_store(store: Store) -> object:
    """Return the present time by the server's clock, as a parameter takes it."""
    return store.read("ingests/now")[0]["now"]


def seconds_of_the_store(store: Store) -> float:
    """Return the same in seconds since 1970."""
    return float(plain(time_of_the_store(store)).timestamp())


def were_all_seen_last(store: Store, ids: Iterable[str], agents: Iterable[str | None]) -> bool:
    """Say whether each of these messages was in the latest ingest that had any of its agent's."""
    rows = store.read("ingests/latest", agents=[agent or "" for agent in agents])
    latest = {row["agent"]: row["latest"] for row in rows}
    return not any(store.read("ingests/any_behind", ids=page, latest=latest) for page in in_pages(ids, _IDS_AT_ONCE))


def note_seen_again(store: Store, ids: Iterable[str], now: object) -> None:
    """Record that the ingest of this time had these stored messages."""
    for page in in_pages(ids):
        store.write("ingests/seen", ids=sorted(page), now=now)


def earlier_trials(
    store: Store, within: CypherFilter, agents: Sequence[str] | None, key: PairKey, *, same_prompt: bool = False
) -> dict[str | None, list[str]]:
    """Return, by agent, the ids of the replies to keys that a later ingest has replies to as well."""
    rows = store.read("ingests/earlier_trials", within, agents=agents, same_prompt=same_prompt, **key.parameters)
    return {row["agent"]: row["ids"] for row in rows}
