"""Marks the messages that a judge is not asked about, as only a random share of the conversations is judged."""

from collections.abc import Iterable

from traitgraph.sample_parts import is_left_out, part_after
from traitgraph.store.properties import FINGERPRINT
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import Store


def mark_sample(
    store: Store, ids: Iterable[str], rate: float, judged_traits: Iterable[str], *, only_unwatched: bool = False
) -> None:
    """Put the messages in the part that this rate makes of them, and mark those that it leaves out.

    One that has been judged on all these traits without a sample is left as it is.
    """
    keys = list(map(FINGERPRINT.key, judged_traits))
    for page in in_pages(ids):
        marks = []
        (found,) = store.read("samples/sampling_state", ids=page, keys=keys, only_unwatched=only_unwatched)
        for id, conversation, part, judged, has_scores in sorted(found["rows"], key=lambda row: row[0]):
            new_part = part_after(part, rate, has_scores=has_scores)
            if new_part != part and (part or not 0 < judged == len(keys)):
                marks.append([id, sample_properties(conversation, new_part)])
        if marks:
            store.write("samples/set_unsampled", marks=marks)


def sample_properties(conversation: str, part: str | None) -> dict[str, object]:
    """Return the properties that say how a message of this conversation and part was sampled."""
    return {"sample_part": part, "unsampled": is_left_out(conversation, part) or None}
