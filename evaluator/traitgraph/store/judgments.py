"""A judgment: what one call, one imported row or one rater said about one message. It never changes."""

import json
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal, TypeAlias

from traitgraph.judges.capabilities import SHORTEST_CACHED, ObservedUsage
from traitgraph.judges.protocol import Detection, Receipt, Score, Tier
from traitgraph.rubric.fingerprint import CODE, Fingerprint
from traitgraph.rubric.material import Seen
from traitgraph.rubric.scales import NOT_APPLICABLE, Value
from traitgraph.store.properties import EXPLANATION, INTENT, SCORE, stored_value
from traitgraph_graph.store import Store, Transaction

Purpose: TypeAlias = Literal[
    "score",
    "trial",
    "control",
    "repeat",
    "label",
    "correction",
    "import",
    "rename",
    "handover",
    "proposal",
    "case",
    "location",
    "notes",
    "grouping",
    "replay",
    "turn_note",
]
UNATTACHED: tuple[Purpose, ...] = ("proposal", "case", "grouping", "replay")
"""The purposes of judgments that are about no stored message, and are found by their `sent_hash` alone."""
FOUND_BY_REQUEST: tuple[Purpose, ...] = (*UNATTACHED, "location", "notes")
JudgmentOutcome: TypeAlias = Literal["scored", "escalated", "assessed", "refused", "failed"]
"""`escalated` has scores that the deep tier was asked to better, and `assessed` is that tier's first step."""

_RECEIPT = tuple(each.name for each in fields(Receipt))
_PLAIN = (
    *("id", "run", "purpose", "judge", "text_hash", "outcome"),
    *("rubric", "prompt_hash", "tier", "reason", "asked", "cause", "assessment", "dropped_quotes"),
    *("sent_hash", "copy_of", "rater", "source", "source_digest", "note", "sample", "blind", "shortened", "turn"),
)
_plain_values = attrgetter(*_PLAIN)
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


@dataclass(frozen=True)
class NoScore:
    """Why a judgment has no score for a trait. The cause is `None` when the trait was not asked for."""

    cause: str | None


@dataclass(frozen=True, kw_only=True)
class Judgment:
    """A `Judgment` node."""

    id: str = field(default_factory=lambda: secrets.token_hex(8))
    run: str
    purpose: Purpose
    judge: str
    """The kind of judge, or `code`, `imported`, `label` or `corrected`."""
    text_hash: str
    seen: Seen = ()
    sent_hash: str | None = None
    """Of all that the judge was shown, by which an equal message finds this answer."""
    copy_of: str | None = None
    """The judgment that this repeats at no cost: an equal message's, or one under a trait's earlier name."""
    wanted: Mapping[str, Fingerprint]
    """The traits that count, with their fingerprints. `--full` scores more than these."""
    outcome: JudgmentOutcome = "scored"
    created_at: str | None = field(default_factory=lambda: datetime.now(UTC).isoformat())
    """Left out when a judgment is read back: converting times is slow, and nothing needs them."""

    scores: Mapping[str, Value] = field(default_factory=dict)
    explanations: Mapping[str, str] = field(default_factory=dict)
    detections: Sequence[Detection] | None = None
    """`None` where nobody looked for any."""
    dropped_quotes: int | None = None
    intent: Mapping[str, str | list[str]] = field(default_factory=dict)
    shortened: bool | None = None
    """True if the context was too long, and was shown with a gap."""
    turn: int | None = None
    """Of a location: the position of the turn, of which `note` is a quote. Of a `turn_note`: the turn that it is on."""
    assessment: str | None = None
    cause: str | None = None
    """Why a wanted score is missing."""

    receipt: Receipt | None = None
    """Only a call to a judge has one."""
    rubric: str | None = None
    prompt_hash: str | None = None
    tier: Tier | None = None
    reason: str | None = None
    asked: int | None = None
    """How many traits the call asked for."""

    rater: str | None = None
    source: str | None = None
    """The file that a label or an imported score came from."""
    source_digest: str | None = None
    note: str | None = None
    sample: str | None = None
    """The sample that a label belongs to."""
    blind: bool | None = None
    """Whether the rater was kept from seeing the judge's score. `None` when nobody knows."""

    @property
    def is_for_lack(self) -> bool:
        """Whether it only says that the message lacks a part which its traits see. No rubric was needed for that."""
        return self.judge == CODE and self.rubric is None and self.purpose == "score"

    def result_for(self, trait: str) -> Score | NoScore:
        """Return the trait's score with its explanation, or the reason that there is none."""
        if trait in self.scores:
            return Score(self.scores[trait], self.explanations.get(trait, ""))
        return NoScore(self.cause)

    def detections_of(self, trait: str) -> list[Detection]:
        """Return the indicators of one trait that were found."""
        return [each for each in self.detections or () if each.trait == trait]

    @cached_property
    def properties(self) -> Mapping[str, Any]:
        """The node's properties, which are also how a judgment is written in the spool."""
        properties = {
            **{name: value for name, value in zip(_PLAIN, _plain_values(self), strict=True) if value is not None},
            "created_at": self.created_at,
            "wanted": list(self.wanted),
            # Plain texts are written as JSON ten times as fast as a subclass's.
            "fingerprints": list(map(str, self.wanted.values())),
            "scored": list(self.scores),
            "seen": list(self.seen) or None,
            **{SCORE.key(trait): stored_value(value) for trait, value in self.scores.items()},
            **EXPLANATION.keyed(self.explanations),
            **INTENT.keyed(self.intent),
            **(vars(self.receipt) if self.receipt else {}),
        }
        if self.detections is not None:
            properties["detections"] = _as_json([vars(each) for each in self.detections])
        return {key: value for key, value in properties.items() if value is not None}

    @classmethod
    def from_properties(cls, node: Mapping[str, Any]) -> "Judgment":
        """Return the judgment that has these `properties`."""
        found = node.get("detections")
        return cls(
            **{name: node[name] for name in _PLAIN if name in node},
            created_at=node.get("created_at"),
            seen=tuple(node.get("seen", ())),
            wanted=wanted_in(node),
            scores={trait: node.get(SCORE.key(trait), NOT_APPLICABLE) for trait in node["scored"]},
            explanations=EXPLANATION.within(node),
            intent=INTENT.within(node),
            detections=None if found is None else [Detection(**each) for each in json.loads(found)],
            receipt=Receipt(**{name: node[name] for name in _RECEIPT if name in node})
            if "input_tokens" in node
            else None,
        )


@dataclass(frozen=True, kw_only=True, slots=True)
class JudgmentSummary:
    """Enough of a judgment to decide whether it can be reused."""

    id: str
    run: str
    purpose: Purpose
    outcome: JudgmentOutcome
    rubric: str | None
    judge: str
    tier: Tier | None
    reason: str | None
    wanted: Sequence[str]
    fingerprints: Sequence[str]
    scored: Sequence[str]
    prompt_hash: str | None
    text_hash: str
    seen: Seen
    assessment: str | None
    cause: str | None
    asked_model: str | None
    at: float
    """When it was made, in seconds."""

    @classmethod
    def of(cls, judgment: Judgment) -> "JudgmentSummary":
        """Return the summary of a judgment that was read in full. Its time is not known."""
        wanted, scored = judgment.wanted, list(judgment.scores)
        own = {"wanted": list(wanted), "fingerprints": list(wanted.values()), "scored": scored, "at": 0.0}
        shared: dict[str, Any] = {each.name: getattr(judgment, each.name, None) for each in fields(cls)}
        shared.update(own, asked_model=judgment.receipt and (judgment.receipt.asked_model or judgment.receipt.model))
        return cls(**shared)

    def fingerprint(self, trait: str) -> Fingerprint | None:
        """Return the fingerprint of the score that it gave a trait that was wanted."""
        if trait in self.wanted and trait in self.scored:
            return Fingerprint.stored(self.fingerprints[self.wanted.index(trait)])
        return None


def wanted_in(node: Mapping[str, Any]) -> dict[str, Fingerprint]:
    """Return the wanted traits with their fingerprints, which a node keeps as two lists."""
    return dict(zip(node["wanted"], map(Fingerprint.stored, node["fingerprints"]), strict=True))


def read_judgments(reader: Store | Transaction, wanted: Iterable[tuple[str, str]]) -> dict[str, Judgment]:
    """Return judgments in full, by id, from pairs of an evaluation's id and a judgment's."""
    pairs = [{"evaluation": evaluation, "judgment": judgment} for evaluation, judgment in set(wanted)]
    rows = reader.read("evaluations/judgments", wanted=pairs) if pairs else []
    return {row["judgment"]["id"]: Judgment.from_properties(row["judgment"]) for row in rows}


def answers_to(
    store: Store, sent_hashes: Iterable[str], fingerprints: Iterable[Fingerprint]
) -> dict[str, list[Judgment]]:
    """Return, by material and newest first, the final answers that have a score with one of these fingerprints."""
    found: dict[str, list[Judgment]] = {}
    for row in store.read("evaluations/equal_answers", hashes=list(sent_hashes), fingerprints=list(fingerprints)):
        found.setdefault(row["judgment"]["sent_hash"], []).append(Judgment.from_properties(row["judgment"]))
    return found


def unattached_judgments(
    reader: Store | Transaction, sent_hashes: Iterable[str], purposes: Sequence[Purpose] = UNATTACHED
) -> list[Judgment]:
    """Return, newest first, the judgments on this material that are about no stored message, or have these purposes."""
    rows = reader.read("evaluations/unattached", hashes=sorted(set(sent_hashes)), purposes=list(purposes))
    return [Judgment.from_properties(row["judgment"]) for row in rows]


def recent_usage(store: Store, judge: str) -> dict[str, ObservedUsage]:
    """Return, by model, what the recent calls to this kind of judge used."""
    rows = store.read("runs/usage", judge=judge, shortest_cached=SHORTEST_CACHED)
    return {row.pop("model"): ObservedUsage(**row) for row in rows}
