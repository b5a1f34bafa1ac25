"""A call that is to be made, and what its answer becomes in the store."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from traitgraph.dispatch.retries import Exchange
from traitgraph.judges.checking import describe
from traitgraph.judges.protocol import FREE, Assessed, Failed, Refused, Request, Scored, Unavailable, WritingRequest
from traitgraph.message import Message
from traitgraph.rubric.fingerprint import CODE, Fingerprint
from traitgraph.rubric.material import Seen
from traitgraph.rubric.model import Rubric
from traitgraph.store.judgments import Judgment, Purpose
from traitgraph.store.updates import EvaluationUpdate, storing

_SAVED = ("run", "purpose", "judge", "prompt_hash", "text_hash", "expected_runs")


@dataclass(frozen=True, kw_only=True)
class PlannedCall:
    """A request, and what is to become of its answer."""

    request: Request
    run: str
    purpose: Purpose
    judge: str
    prompt_hash: str
    text_hash: str
    """Of the text that was sent. A message can grow while its batch is out."""
    seen: Seen = ()
    sent_hash: str | None = None
    wanted: Mapping[str, Fingerprint]
    """The traits that count, with their fingerprints. `--full` asks for more than these."""
    expected_runs: Mapping[str, str | None] = field(default_factory=dict)
    failed_before: bool = False
    shortened: bool = False

    @property
    def series(self) -> str | None:
        """Names the conversation, for a call that can read the cached history of the one before it."""
        parts = self.request.view.parts
        turns = self.request.shown.turns if "history" in parts and "ending" not in parts else ()
        return turns[0].text if turns else None

    def as_json(self) -> str:
        """Return this without its message and rubric, to wait in the store while its batch is out."""
        request = self.request
        asked: dict[str, object] = {
            "traits": [trait.name for trait in request.traits],
            "tier": request.tier,
            "reason": request.reason,
        }
        saved = {name: getattr(self, name) for name in (*_SAVED, "wanted", "seen", "sent_hash", "shortened")}
        asked |= {"schema": request.schema} if isinstance(request, WritingRequest) else {}
        return json.dumps(saved | asked | {"assessed": bool(request.assessment), "frugal": request.low_output_limit})

    @classmethod
    def from_json(cls, text: str, message: Message, rubric: Rubric) -> "PlannedCall":
        """Return the call that `as_json` wrote, as far as reading its answer needs it."""
        saved: dict[str, Any] = json.loads(text)
        request = Request(
            message=message,
            rubric=rubric,
            traits=tuple(rubric.traits[name] for name in saved["traits"]),
            tier=saved["tier"],
            reason=saved["reason"],
            # Reading an answer only needs to know that there was one.
            assessment="" if saved["assessed"] else None,
            low_output_limit=saved.get("frugal", False),
        )
        if "schema" in saved:
            request = WritingRequest(
                message=message, tier=saved["tier"], instructions="", text="", schema=saved["schema"]
            )
        wanted = {trait: Fingerprint.stored(each) for trait, each in saved["wanted"].items()}
        return cls(
            request=request,
            wanted=wanted,
            seen=tuple(saved.get("seen", ())),
            sent_hash=saved.get("sent_hash"),
            shortened=saved.get("shortened", False),
            **{name: saved[name] for name in _SAVED},
        )


@dataclass(frozen=True, slots=True)
class AnsweredCall:
    """A call's judgment, and the update that stores it."""

    judgment: Judgment
    update: EvaluationUpdate
    last: bool
    """Whether it is the last word on its message."""


def answered(call: PlannedCall, exchange: Exchange, *, id: str | None = None) -> AnsweredCall:
    """Make one judgment of one call. Only the last word on a message, in a run that scores, is promoted."""
    judgment = _judgment(call, exchange)
    if id:
        judgment = replace(judgment, id=id)
    promotes = exchange.last and call.purpose == "score"
    update = storing(call.request.message.id, judgment, call.expected_runs if promotes else None)
    return AnsweredCall(judgment, update, exchange.last)


def _judgment(call: PlannedCall, exchange: Exchange) -> Judgment:
    request, answer = exchange.request, exchange.answer
    judgment = partial(
        Judgment,
        run=call.run,
        purpose=call.purpose,
        judge=call.judge,
        text_hash=call.text_hash,
        seen=call.seen,
        sent_hash=call.sent_hash,
        shortened=call.shortened or None,
        wanted=call.wanted,
        receipt=None if call.judge == CODE else FREE if isinstance(answer, Unavailable) else answer.receipt,
        rubric=request.rubric.name,
        prompt_hash=call.prompt_hash,
        tier=None if call.judge == CODE else request.tier,
        reason=request.reason,
        asked=None if call.judge == CODE else len(request.traits),
    )
    match answer:
        case Scored():
            return judgment(
                outcome="scored" if exchange.last else "escalated",
                scores={name: score.value for name, score in answer.scores.items()},
                explanations={name: score.explanation for name, score in answer.scores.items()},
                detections=answer.detections,
                dropped_quotes=answer.dropped_quotes,
                intent=answer.intent,
                cause=describe({trait: cause for trait, cause in answer.spoiled.items() if trait in call.wanted})
                or None,
            )
        case Assessed():
            return judgment(outcome="assessed", assessment=answer.text)
        case Refused():
            return judgment(outcome="refused", cause=answer.cause)
        case Failed() | Unavailable():
            return judgment(outcome="failed", cause=answer.cause)
