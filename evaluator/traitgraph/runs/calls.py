"""From an answer to the change that it makes in the store."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, TypeAlias

from traitgraph.judges.checking import describe
from traitgraph.judges.protocol import FREE, Answer, Assessed, Failed, Refused, Request, Scored, Unavailable

Purpose: TypeAlias = Literal["score", "trial", "control", "repeat", "label", "import"]


@dataclass(frozen=True, kw_only=True)
class Pick:
    """Which judgment's score a trait is to get."""

    judgment: str
    fingerprint: str
    expected_run: str | None
    """The run that had set the trait when this was planned. If another has set it since, that one stays."""


@dataclass(frozen=True, kw_only=True)
class Change:
    """Complete in itself, and harmless to apply twice, so that it can wait on disk while the store is away."""

    evaluation: str
    run: str
    text_hash: str
    judgment: dict[str, Any] | None = None
    """The properties of a new `Judgment` node."""
    picks: dict[str, Pick] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Task:
    """A request, and what is to become of its answer."""

    request: Request
    run: str
    purpose: Purpose
    judge: str
    prompt_hash: str
    text_hash: str
    """Of the text that was sent. A message can grow while its batch is out."""
    wanted: Mapping[str, str]
    """The traits that count, with their fingerprints. `--full` asks for more than these."""
    expected_runs: Mapping[str, str | None] = field(default_factory=dict)


def new_judgment(run: str, purpose: Purpose, judge: str, text_hash: str, wanted: Mapping[str, str]) -> dict[str, Any]:
    return {
        "id": secrets.token_hex(8),
        "run": run,
        "purpose": purpose,
        "judge": judge,
        "text_hash": text_hash,
        "wanted": list(wanted),
        "fingerprints": list(wanted.values()),
        "scored": [],
        "created_at": datetime.now(UTC).isoformat(),
    }


def given_scores(scores: Mapping[str, float]) -> dict[str, Any]:
    return {"outcome": "scored", "scored": list(scores), **{f"trait_{name}": value for name, value in scores.items()}}


def change_for(task: Task, answer: Answer, *, last: bool, id: str | None = None) -> Change:
    """Each call becomes one judgment. Only the `last` word on a message, in a run that scores, is promoted."""
    request, text_hash = task.request, task.text_hash
    judgment = new_judgment(task.run, task.purpose, task.judge, text_hash, task.wanted)
    judgment |= {
        "id": id or judgment["id"],
        "rubric": request.rubric.name,
        "prompt_hash": task.prompt_hash,
        "tier": request.tier,
        "reason": request.reason,
        "asked": len(request.traits),
        **vars(FREE if isinstance(answer, Unavailable) else answer.receipt),
        **_findings(answer, task, last=last),
    }
    picks = {
        trait: Pick(judgment=judgment["id"], fingerprint=fingerprint, expected_run=task.expected_runs.get(trait))
        for trait, fingerprint in task.wanted.items()
        if last and task.purpose == "score" and trait in judgment["scored"]
    }
    properties = {key: value for key, value in judgment.items() if value is not None}
    return Change(evaluation=request.message.id, run=task.run, text_hash=text_hash, judgment=properties, picks=picks)


def _findings(answer: Answer, task: Task, *, last: bool) -> dict[str, Any]:
    match answer:
        case Scored():
            spoiled = {trait: cause for trait, cause in answer.spoiled.items() if trait in task.wanted}
            return {
                **given_scores({name: score.value for name, score in answer.scores.items()}),
                "outcome": "scored" if last else "escalated",
                "cause": describe(spoiled) or None,
                "dropped_quotes": answer.dropped_quotes,
                "detections": json.dumps([vars(each) for each in answer.detections], ensure_ascii=False),
                **{f"why_{name}": score.explanation for name, score in answer.scores.items()},
                **{f"intent_{name}": value for name, value in answer.intent.items()},
            }
        case Assessed():
            return {"outcome": "assessed", "assessment": answer.text}
        case Refused():
            return {"outcome": "refused", "cause": answer.cause}
        case Failed() | Unavailable():
            return {"outcome": "failed", "cause": answer.cause}
