"""The log of how each score came to be: the `PROMOTED` edges."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from traitgraph.rubric.fingerprint import MISSING, Fingerprint
from traitgraph.rubric.material import Material, Seen
from traitgraph.rubric.scales import NOT_APPLICABLE, Value
from traitgraph_graph.store import Store, Transaction


@dataclass(frozen=True, kw_only=True, slots=True)
class Promotion:
    """One trait's score being set. A trait's score is always that of its latest promotion that stands."""

    seq: int
    run: str
    trait: str
    judgment: str | None
    """`None` when an undo took the score away."""
    fingerprint: Fingerprint
    score: Value | None
    text_hash: str | None
    seen: Seen
    undone: bool
    restores: bool
    """An undo's note of what it put back, and not a promotion in its own right."""

    @property
    def stands(self) -> bool:
        return not (self.undone or self.restores)


class History:
    """One message's promotions. One edge covers all the traits that a run took from one judgment."""

    __slots__ = ("_edges",)

    def __init__(self, edges: Sequence[Mapping[str, Any]] = ()) -> None:
        self._edges = edges

    def of(self, trait: str) -> list[Promotion]:
        """Return a trait's promotions, oldest first."""
        found = [_promotion(edge, trait) for edge in self._edges if trait in edge["traits"]]
        return sorted(found, key=lambda promotion: promotion.seq)

    def standing(self, trait: str) -> Promotion | None:
        """Return the promotion that the trait's score comes from."""
        return next((promotion for promotion in reversed(self.of(trait)) if promotion.stands), None)

    def judges_own(self, trait: str) -> Promotion | None:
        """Return the promotion that the trait's score would come from if nobody had corrected it."""
        standing = (each for each in reversed(self.of(trait)) if each.stands)
        return next((each for each in standing if not each.fingerprint.is_correction), None)

    def traits(self, *, run: str | None = None, undone: bool | None = None) -> list[str]:
        """Return the traits that were ever set; or those that one run set; or of those, the ones marked so."""
        edges = (
            each for each in self._edges if run in (None, each["run"]) and undone in (None, each.get("undone", False))
        )
        return list(dict.fromkeys(trait for edge in edges for trait in edge["traits"]))

    def fingerprint_now(self, trait: str, stored: Fingerprint, material: Material, *, evidence: bool) -> Fingerprint:
        """Return a stored fingerprint, outdated or not by whether its score saw the message as it is now."""
        current = self.standing(trait)
        if current is None or stored == MISSING:
            return stored
        fresh = material.still_shows(current.text_hash, current.seen, evidence=evidence)
        return stored.original() if fresh else stored.outdated()

    def renaming(self, new_names: Mapping[str, str]) -> "History":
        """Return the history with some traits under new names."""
        return History(
            [{**edge, "traits": [new_names.get(each, each) for each in edge["traits"]]} for edge in self._edges]
        )

    def restamped(self, new_hash: Callable[[str], str]) -> "History":
        """Return the history with the hashes that a redaction gives it."""
        return History(
            [
                {
                    **edge,
                    "text_hash": new_hash(edge.get("text_hash", "")),
                    "seen": [*map(new_hash, edge.get("seen", ()))],
                }
                for edge in self._edges
            ]
        )

    def marking(self, run: str, *, undone: bool) -> "History":
        """Return the history as it will be once a run's promotions are marked as undone, or as not."""
        return History([{**edge, "undone": undone} if edge["run"] == run else edge for edge in self._edges])


def edge_scores(values: Mapping[str, Value]) -> dict[str, Any]:
    """Return an edge's `traits` and the lists of their values.

    A list in Neo4j holds one type and no null. So the traits with numbers come first, in the order of `scores`, then
    those of `choices`, and last those that `not_applicable` names.
    """
    numbers = {trait: value for trait, value in values.items() if not isinstance(value, str)}
    if len(numbers) == len(values):
        return {"traits": list(numbers), "scores": list(numbers.values())}
    absent = [trait for trait, value in values.items() if value == NOT_APPLICABLE]
    choices = {trait: value for trait, value in values.items() if trait not in numbers and trait not in absent}
    lists = {
        "scores": list(numbers.values()),
        "choices": list(choices.values()) or None,
        "not_applicable": absent or None,
    }
    return {"traits": [*numbers, *choices, *absent], **lists}


def _score(edge: Mapping[str, Any], at: int) -> Value:
    values: list[Value] = [*edge["scores"], *edge.get("choices", ())]
    return values[at] if at < len(values) else NOT_APPLICABLE


def _promotion(edge: Mapping[str, Any], trait: str) -> Promotion:
    at, judgment = edge["traits"].index(trait), edge.get("judgment")
    return Promotion(
        seq=edge["seq"],
        run=edge["run"],
        trait=trait,
        judgment=judgment,
        fingerprint=Fingerprint.stored(edge["fingerprints"][at]) if judgment else MISSING,
        score=_score(edge, at) if judgment else None,
        text_hash=edge.get("text_hash"),
        seen=tuple(edge.get("seen", ())),
        undone=edge.get("undone", False),
        restores=edge.get("restores", False),
    )


def read_histories(reader: Store | Transaction, ids: Iterable[str]) -> dict[str, History]:
    """Return the histories of these messages, by id."""
    return {row["id"]: History(row["promotions"]) for row in reader.read("evaluations/promotions", ids=list(ids))}


def touched_by(store: Store, run: str, *, undone: bool | None = None) -> Iterator[str]:
    """Yield the ids of the messages whose scores a run set; with `undone`, only where its mark is as given."""
    return (row["id"] for row in store.stream("runs/touched", run=run, undone=undone))


def mark_promotions(transaction: Transaction, run: str, ids: Iterable[str], *, undone: bool) -> None:
    """Mark a run's promotions on these messages as undone, or as standing again."""
    transaction.write("evaluations/mark_undone", run=run, ids=list(ids), undone=undone)
