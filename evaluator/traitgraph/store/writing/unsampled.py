"""Marks the messages that a judge is not asked about, as only a random share of the conversations is judged."""

from collections.abc import Iterable

from traitgraph.selection import place_in_samples
from traitgraph.store.properties import FINGERPRINT
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import Store


def mark_sample(store: Store, ids: Iterable[str], rate: float, judged_traits: Iterable[str]) -> None:
    """Mark those of the messages that this rate leaves out, and unmark the rest.

    Each keeps the highest rate that it was sampled at, so a lower one takes nothing back. One that has been judged on
    all these traits without a sample is left as it is.
    """
    keys = list(map(FINGERPRINT.key, judged_traits))
    for page in in_pages(ids):
        marks = []
        (found,) = store.read("samples/sampling_state", ids=page, keys=keys)
        for id, conversation, was_out, old_rate, is_judged in found["rows"]:
            if is_judged and old_rate is None:
                continue
            new_rate = max(rate, old_rate or 0)
            is_out = place_in_samples(conversation) >= new_rate
            if (is_out, new_rate) != (was_out, old_rate):
                marks.append([id, is_out or None, new_rate])
        if marks:
            store.write("samples/set_unsampled", marks=sorted(marks))
