"""Runs Cypher whose rows go straight to the user: their own, and the ready-made queries."""

from collections.abc import Iterator, Mapping

from traitgraph.store.catalog import read_catalog, set_formulas
from traitgraph.store.properties import FINGERPRINT, SCORE
from traitgraph_graph.store import CypherFilter, Row, Store, narrowed, statement, statements_in


def ready_made() -> dict[str, str]:
    """Return the Cypher of each ready-made query, by name."""
    return {name: statement(f"library/{name}") for name in statements_in("library")}


def can_be_narrowed(cypher: str) -> bool:
    """Say whether some Cypher marks the place where a selection's condition goes."""
    return narrowed(cypher, "false") != cypher


def run_cypher(
    store: Store, cypher: str, parameters: Mapping[str, object], within: CypherFilter, *, write: bool, timeout: float
) -> Iterator[Row]:
    """Run Cypher on the selection. A read streams its rows, and a write is over when this returns."""
    cypher = narrowed(cypher, within.condition)
    filters = {name: value for name, value in within.parameters.items() if value is not None}
    if write and any(name in f"{cypher} {parameters}" for name in (FINGERPRINT.prefix, SCORE.prefix, "has_context")):
        list(store.query(statement("evaluations/forget_digests"), {}, write=True))
        set_formulas(store, dict.fromkeys(read_catalog(store).rubrics))
    rows = store.query(cypher, {**parameters, **filters}, write=write, timeout=timeout)
    # A write is committed, or fails, only once its last row has been read.
    return iter(list(rows)) if write else rows
