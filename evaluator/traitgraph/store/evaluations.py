"""Evaluations as they are read back: each a message, its scores, and how they came to be."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from traitgraph.judges.protocol import Detection
from traitgraph.message import Message
from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.store.history import History
from traitgraph.store.judgments import Judgment, JudgmentSummary
from traitgraph.store.properties import DERIVED, META, SIGNALS, NodeScores
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class StoredEvaluation:
    """A message with enough of its past to decide what must be asked and what can be reused."""

    message: Message
    """Only what a judge may be given."""
    text_hash: str | None = None
    """The stored one. `None` while the message is not stored."""
    scores: NodeScores = field(default_factory=lambda: NodeScores({}))
    history: History = field(default_factory=History)
    judgments: Sequence[JudgmentSummary] = ()
    """Those made on the message's present text, newest first."""
    awaited: frozenset[Fingerprint] = frozenset()
    """The fingerprints that an open batch is about to answer for."""

    def judgment(self, id: str | None) -> JudgmentSummary | None:
        """Return one of `judgments`, by its id."""
        return next((each for each in self.judgments if each.id == id), None)


def read_evaluations(store: Store, ids: Iterable[str]) -> Iterator[StoredEvaluation]:
    """Yield the evaluations that have these ids, reading a page at a time. An unknown id is passed over."""
    for page in in_pages(ids):
        for row in store.read("evaluations/entries", ids=page):
            node = row["properties"]
            seen = [JudgmentSummary(**each) for each in row["judgments"] if each["text_hash"] == node["text_hash"]]
            yield StoredEvaluation(
                message=_message(node),
                text_hash=node["text_hash"],
                scores=NodeScores(node),
                history=History(row["promotions"]),
                judgments=sorted(seen, key=lambda each: each.at, reverse=True),
                awaited=frozenset(Fingerprint.stored(each) for ask in row["awaited"] for each in ask),
            )


def evaluations_by_id(store: Store | None, ids: Iterable[str]) -> dict[str, StoredEvaluation]:
    """Return those of these evaluations that are stored, by id."""
    return {each.message.id: each for each in read_evaluations(store, ids)} if store else {}


@dataclass(frozen=True, kw_only=True)
class WholeEvaluation:
    """A message with all that was ever said about it."""

    message: Message
    scores: NodeScores
    signals: Mapping[str, float | None]
    derived: Mapping[str, object]
    """By property name."""
    history: History
    judgments: Sequence[Judgment]
    """Oldest first."""
    detections: Sequence[Detection]


def read_whole(store: Store, id: str) -> WholeEvaluation:
    """Return one evaluation in full."""
    (row,) = store.stream("evaluations/show", id=id)
    node = row["properties"]
    origin = {key: node.get(key) for key in ("source", "source_id", "conversation", "created_at")}
    return WholeEvaluation(
        message=_message(node, agent=row["agent"], **origin),
        scores=NodeScores(node),
        signals={name: node.get(name) for name in SIGNALS},
        derived={key: node[key] for key in sorted(node) if key.startswith(tuple(each.prefix for each in DERIVED))},
        history=History(row["promotions"]),
        judgments=[Judgment.from_properties(each | {"created_at": None}) for each in row["judgments"]],
        detections=[Detection(**each) for each in row["detections"]],
    )


def _message(node: Mapping[str, Any], **origin: Any) -> Message:
    texts = {"content": node["content"], "prompt": node.get("prompt"), "evidence": node.get("evidence")}
    return Message(id=node["id"], meta=META.within(node), **texts, **origin)
