"""An evaluation as it is read back: its scores, and the log of how they came to be."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from traitgraph.message import Message
from traitgraph.rubric.fingerprint import MISSING
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True, slots=True)
class Promotion:
    """One trait's score being set. A trait's score is always that of its latest promotion that stands."""

    seq: int
    run: str
    trait: str
    judgment: str | None
    """`None` when an undo took the score away."""
    fingerprint: str
    score: float | None
    text_hash: str | None
    undone: bool
    restores: bool
    """An undo's note of what it put back, and not a promotion in its own right."""

    @property
    def stands(self) -> bool:
        return not (self.undone or self.restores)


def promotions_of(edges: Iterable[Mapping[str, Any]], trait: str) -> list[Promotion]:
    """Oldest first. One `PROMOTED` edge covers all the traits that a run took from one judgment."""
    found = []
    for edge in edges:
        if trait in edge["traits"]:
            at, judgment = edge["traits"].index(trait), edge.get("judgment")
            found.append(
                Promotion(
                    seq=edge["seq"],
                    run=edge["run"],
                    trait=trait,
                    judgment=judgment,
                    fingerprint=edge["fingerprints"][at] if judgment else MISSING,
                    score=edge["scores"][at] if judgment else None,
                    text_hash=edge.get("text_hash"),
                    undone=edge.get("undone", False),
                    restores=edge.get("restores", False),
                )
            )
    return sorted(found, key=lambda promotion: promotion.seq)


def standing(promotions: Sequence[Promotion]) -> Promotion | None:
    return next((promotion for promotion in reversed(promotions) if promotion.stands), None)


@dataclass(frozen=True, kw_only=True, slots=True)
class Past:
    """A judgment, in brief."""

    id: str
    run: str
    purpose: str
    outcome: str
    rubric: str | None
    judge: str
    tier: str | None
    reason: str | None
    wanted: Sequence[str]
    fingerprints: Sequence[str]
    scored: Sequence[str]
    prompt_hash: str | None
    text_hash: str
    assessment: str | None
    at: float

    def fingerprint(self, trait: str) -> str | None:
        """Of the score that it gave a trait that was wanted."""
        return self.fingerprints[self.wanted.index(trait)] if trait in self.wanted and trait in self.scored else None


@dataclass(frozen=True, kw_only=True)
class Entry:
    message: Message
    properties: Mapping[str, Any] = field(default_factory=dict)
    edges: Sequence[Mapping[str, Any]] = ()
    judgments: Sequence[Past] = ()
    """Those made on the message's present text, newest first."""
    awaited: frozenset[str] = frozenset()
    """The fingerprints that an open batch is about to answer for."""

    def fingerprint(self, trait: str) -> str:
        return str(self.properties.get(f"fp_{trait}", MISSING))

    def score(self, trait: str) -> float | None:
        return self.properties.get(f"trait_{trait}")

    def run(self, trait: str) -> str | None:
        return self.properties.get(f"run_{trait}")

    def promotions(self, trait: str) -> list[Promotion]:
        return promotions_of(self.edges, trait)

    def judgment(self, id: str | None) -> Past | None:
        return next((past for past in self.judgments if past.id == id), None)


def anonymous(message: Message) -> Message:
    """All that a judge may see."""
    return Message(id=message.id, content=message.content, prompt=message.prompt, evidence=message.evidence)


def read_entries(store: Store, pages: Iterable[Sequence[str]]) -> Iterator[Entry]:
    for ids in pages:
        for row in store.read("evaluations/entries", ids=list(ids)):
            node = row["properties"]
            seen = [Past(**each) for each in row["judgments"] if each["text_hash"] == node["text_hash"]]
            yield Entry(
                message=Message(
                    id=node["id"], content=node["content"], prompt=node.get("prompt"), evidence=node.get("evidence")
                ),
                properties=node,
                edges=row["promotions"],
                judgments=sorted(seen, key=lambda past: past.at, reverse=True),
                awaited=frozenset(fingerprint for each in row["awaited"] for fingerprint in each),
            )


def read_judgments(store: Store, wanted: Iterable[tuple[str, str]]) -> dict[str, dict[str, Any]]:
    """Judgments in full, by id, from pairs of an evaluation's id and a judgment's."""
    pairs = [{"evaluation": evaluation, "judgment": judgment} for evaluation, judgment in set(wanted)]
    rows = store.read("evaluations/judgments", wanted=pairs) if pairs else []
    return {row["judgment"]["id"]: row["judgment"] for row in rows}
