"""Marks the messages that a judge is not asked about, as only a random share of the conversations is judged."""

from collections.abc import Collection, Iterable, Iterator

from traitgraph.sample_parts import is_left_out, part_after, part_without
from traitgraph.store.properties import FINGERPRINT, SET_BY_RUN
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import Row, Store


def mark_sample(
    store: Store,
    ids: Iterable[str],
    rate: float,
    judged_traits: Iterable[str],
    *,
    only_unwatched: bool = False,
    run: str | None = None,
) -> None:
    """Put the messages in the part that this rate makes of them, and mark those that it leaves out.

    One that has been judged on all these traits without a sample is left as it is. A raise is recorded for the `run`.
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
            store.write("samples/set_unsampled", marks=marks, run=run, rate=rate)


def follow_undo(store: Store, run: str, judged_traits: Collection[str], *, undone: bool) -> None:
    """Take back the rate that a run raised, now that it is marked as undone, or raise it again if it stands.

    The rate stays if a later run has judged messages that it took in. The rest of a part would be no random share.
    """

    def changes() -> Iterator[tuple[Row, str | None]]:
        for row in store.stream("samples/raised_by", run=run, keys=list(map(SET_BY_RUN.key, judged_traits))):
            old = row["part"]
            if undone:
                new = part_without(old, row["undone"], row["undone_first_parts"])
            else:
                new = (not old and row["first_part"]) or part_after(old, row["rate"], has_scores=False)
            if new != old:
                yield row, new

    if undone and any(row["is_scored_later"] and is_left_out(row["conversation"], new) for row, new in changes()):
        return
    for marks in in_pages([row["id"], sample_properties(row["conversation"], new)] for row, new in changes()):
        store.write("samples/set_unsampled", marks=marks, run=None, rate=None)


def sample_properties(conversation: str, part: str | None) -> dict[str, object]:
    """Return the properties that say how a message of this conversation and part was sampled."""
    return {"sample_part": part, "unsampled": is_left_out(conversation, part) or None}
