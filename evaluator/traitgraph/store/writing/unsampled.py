"""Marks the messages that a judge is not asked about, as only a random share of the conversations is judged."""

from collections.abc import Iterable

from traitgraph.selection import place_in_samples
from traitgraph.store.properties import FINGERPRINT
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import Store


def mark_sample(store: Store, ids: Iterable[str], rate: float, judged_traits: Iterable[str]) -> None:
    """Mark those of the messages that this rate leaves out, unless they have been judged, and unmark the rest.

    Each also keeps the highest rate that it was sampled at. One that was judged without a sample has none.
    """
    keys = list(map(FINGERPRINT.key, judged_traits))
    for page in in_pages(ids):
        marks = []
        (found,) = store.read("samples/sampling_state", ids=page, keys=keys)
        for id, conversation, was_out, old_rate, is_judged in found["rows"]:
            is_out = place_in_samples(conversation) >= rate and (was_out or not is_judged)
            new_rate = None if is_judged and old_rate is None else max(rate, old_rate or 0)
            if (is_out, new_rate) != (was_out, old_rate):
                marks.append([id, is_out or None, new_rate])
        if marks:
            store.write("samples/set_unsampled", marks=sorted(marks))
