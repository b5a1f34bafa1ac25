"""Marks the messages that a judge is not asked about, as only a random share of the conversations is judged."""

from collections.abc import Iterable

from traitgraph.selection import place_in_samples
from traitgraph.store.properties import FINGERPRINT
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import Store


def mark_sample(store: Store, ids: Iterable[str], rate: float, judged_traits: Iterable[str]) -> None:
    """Mark those of the messages that this rate leaves out, unless they have been judged, and unmark the rest."""
    keys = list(map(FINGERPRINT.key, judged_traits))
    for page in in_pages(ids):
        marks = [
            [id, is_out or None]
            for id, conversation, is_marked, is_judged in store.read("samples/sampling_state", ids=page, keys=keys)[0][
                "rows"
            ]
            if (is_out := place_in_samples(conversation) >= rate and (is_marked or not is_judged)) != is_marked
        ]
        if marks:
            store.write("samples/set_unsampled", marks=sorted(marks))
