"""Who has seen which message's scores, and so can no longer label it blind. A name counts in any letter case."""

from collections.abc import Iterable

from traitgraph_graph.store import Store, Transaction


def note_seen(store: Store, rater: str, ids: Iterable[str]) -> None:
    """Record that a rater is shown these messages' scores."""
    # Sorted, so that this takes its locks in the same order as a run does.
    if wanted := sorted(set(ids)):
        store.write("review/note_seen", rater=rater.lower(), ids=wanted)


def seen_among(reader: Store | Transaction, rater: str, ids: Iterable[str]) -> set[str]:
    """Return those of the messages whose scores the rater has seen."""
    return {row["id"] for row in reader.read("review/seen", rater=rater.lower(), ids=list(ids))}
