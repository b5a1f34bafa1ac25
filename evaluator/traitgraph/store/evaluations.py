"""Evaluations as they are read back: each a message, its scores, and how they came to be."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from traitgraph.judges.protocol import Detection
from traitgraph.message import Message, anonymous
from traitgraph.rubric.fingerprint import MISSING, Fingerprint
from traitgraph.rubric.material import Material, VisibleParts
from traitgraph.sample_parts import is_left_out, part_after
from traitgraph.store.context import PageOfContexts, material_of
from traitgraph.store.history import History
from traitgraph.store.judgments import Judgment, JudgmentSummary
from traitgraph.store.properties import DERIVED, META, ORIGIN, SIGNALS, NodeScores
from traitgraph.store.restamping import Restamping
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class StoredEvaluation:
    """A message with enough of its past to decide what must be asked and what can be reused."""

    message: Message
    """Only what a judge may be given, and without its context if that is in the store: see `with_context`."""
    material: Material
    scores: NodeScores = field(default_factory=lambda: NodeScores({}))
    history: History = field(default_factory=History)
    judgments: Sequence[JudgmentSummary] = ()
    """Newest first."""
    awaited: frozenset[Fingerprint] = frozenset()
    """The fingerprints that an open batch is about to answer for."""
    contexts: PageOfContexts | None = None
    source: str | None = None
    case: str | None = None
    conversation: str | None = None
    unsampled: bool = False
    """Whether it is outside the share of conversations that a judge is asked about."""
    sample_part: str | None = None
    is_watched: bool = False
    has_counted: bool = False
    """These two say whether a watch has taken it in, and whether it is done with it."""
    origins: Mapping[str, str] = field(default_factory=dict)
    """By column, the source that it came from, where that is not the message's own."""

    @classmethod
    def unstored(cls, message: Message, *, followed: bool = False) -> "StoredEvaluation":
        """Return the evaluation that a message would have if it were stored now."""
        material = Material.of(message, followed=followed)
        return cls(
            message=anonymous(message),
            material=material,
            conversation=message.conversation,
            sample_part=message.sample_part,
            unsampled=is_left_out(message.conversation or message.id, message.sample_part),
        )

    def sampled_at(self, rate: float | None) -> "StoredEvaluation":
        """Return the evaluation as a run with this rate should see it. With none, it is as it was marked."""
        if rate is None:
            return self
        part = part_after(self.sample_part, rate, has_scores=False)
        return replace(self, unsampled=is_left_out(self.conversation or self.message.id, part))

    def with_context(self) -> Message:
        """Return the message with its context. The first call for a page of messages reads theirs from the store."""
        if self.contexts is None or not self.material.has_context:
            return self.message
        return self.message.with_context(self.contexts.of(self.message.id))

    def judgments_on(self, view: VisibleParts) -> list[JudgmentSummary]:
        """Return the judgments that were made on the message as a trait with this view sees it now, newest first."""
        return [
            each
            for each in self.judgments
            if self.material.still_shows(each.text_hash, each.seen, evidence=view.evidence)
        ]

    def judgment(self, id: str | None) -> JudgmentSummary | None:
        """Return one of `judgments`, by its id."""
        return next((each for each in self.judgments if each.id == id), None)

    def redacted(self, message: Message) -> "StoredEvaluation":
        """Return the evaluation as a plan should see it once its message has been redacted to this."""
        material = self.material.redacted(message)
        new = Restamping.between(self.material, material)
        judgments = [
            replace(each, text_hash=new.hash(each.text_hash), seen=new.seen(each.seen)) for each in self.judgments
        ]
        history = self.history.restamped(new.hash)
        return replace(self, message=message, material=material, judgments=judgments, history=history, contexts=None)

    def renamed(self, renames: Mapping[str, str]) -> "StoredEvaluation":
        """Return the evaluation as a plan should see it: a trait with no score has that of its earlier name."""
        due = {trait: was for trait, was in renames.items() if self.scores.fingerprint(trait) == MISSING}
        if not due:
            return self
        scores = self.scores.assuming({trait: self.scores.fingerprint(was) for trait, was in due.items()})
        return replace(self, scores=scores, history=self.history.renaming({was: trait for trait, was in due.items()}))


def read_evaluations(store: Store, ids: Iterable[str], *, first_page: int | None = None) -> Iterator[StoredEvaluation]:
    """Yield the evaluations that have these ids, reading a page at a time. An unknown id is passed over."""
    for page in in_pages(ids, first=first_page):
        contexts = PageOfContexts(store, page)
        for row in store.read("evaluations/entries", ids=page):
            node = row["properties"]
            judgments = [JudgmentSummary(**each | {"seen": tuple(each["seen"] or ())}) for each in row["judgments"]]
            material = material_of(node)
            yield StoredEvaluation(
                message=message_in(node, meta=material.meta),
                material=material,
                scores=NodeScores(node),
                history=History(row["promotions"]),
                judgments=sorted(judgments, key=lambda each: each.at, reverse=True),
                awaited=frozenset(Fingerprint.stored(each) for ask in row["awaited"] for each in ask),
                contexts=contexts,
                source=node.get("source"),
                case=node.get("case"),
                conversation=node.get("conversation"),
                unsampled=bool(node.get("unsampled")),
                sample_part=node.get("sample_part"),
                is_watched=bool(node.get("watch")),
                has_counted=bool(node.get("watch")) and node.get("watched_at") is None,
                origins=ORIGIN.within(node),
            )


def evaluations_by_id(store: Store | None, ids: Iterable[str]) -> dict[str, StoredEvaluation]:
    """Return those of these evaluations that are stored, by id."""
    return {each.message.id: each for each in read_evaluations(store, ids)} if store else {}


@dataclass(frozen=True, kw_only=True)
class WholeEvaluation:
    """A message with all that was ever said about it."""

    message: Message
    """Without its context, which may be thousands of turns."""
    has_context: bool
    turns_before: int
    reference: str | None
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
    origin = {key: node.get(key) for key in ("source", "source_id", "conversation", "case", "created_at")}
    return WholeEvaluation(
        message=message_in(node, agent=row["agent"], meta=META.within(node), **origin),
        has_context=bool(node.get("has_context")),
        turns_before=node.get("turns_before", 0),
        reference=node.get("reference"),
        scores=NodeScores(node),
        signals={name: node.get(name) for name in SIGNALS},
        derived={key: node[key] for key in sorted(node) if key.startswith(tuple(each.prefix for each in DERIVED))},
        history=History(row["promotions"]),
        judgments=[Judgment.from_properties(each | {"created_at": None}) for each in row["judgments"]],
        detections=[Detection(**each) for each in row["detections"]],
    )


def message_in(node: Mapping[str, Any], **origin: Any) -> Message:
    """Return the message that an evaluation's properties hold, with any other fields as given."""
    texts = {"content": node["content"], "prompt": node.get("prompt"), "evidence": node.get("evidence")}
    return Message(id=node["id"], **texts, **origin)
