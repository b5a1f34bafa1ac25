"""The store's record of batches, which lets any later command, on any machine, collect them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from traitgraph.judges.protocol import Request
from traitgraph.judges.routing import TierChoice
from traitgraph.message import Message
from traitgraph.rubric.model import Rubric
from traitgraph.runs.calls import Task
from traitgraph_graph.store import Store
from traitgraph_graph.values import plain

_KEPT = ("run", "purpose", "judge", "prompt_hash", "text_hash", "wanted", "expected_runs")


@dataclass(frozen=True, kw_only=True)
class Batch:
    nonce: str
    """Starts each request's id. The API lets a batch carry no label, so this is how a lost one is recognised."""
    id: str | None
    run: str
    status: Literal["sending", "sent", "collected"]
    size: int
    reserved: float
    tier: TierChoice
    created_at: datetime
    age: float
    """In seconds, by the database's clock."""


def all_batches(store: Store) -> list[Batch]:
    return [Batch(**row["batch"], age=row["age"]) for row in plain(store.read("batches/list"))]


def open_batches(store: Store) -> list[Batch]:
    return [batch for batch in all_batches(store) if batch.status != "collected"]


def requests_waiting(store: Store) -> int:
    return sum(batch.size for batch in open_batches(store))


def request_id(nonce: str, number: int) -> str:
    return f"{nonce}-{number}"


def intend(store: Store, nonce: str, tasks: Sequence[Task], *, reserved: float, tier: TierChoice) -> None:
    asks = [
        {
            "evaluation": task.request.message.id,
            "number": number,
            "task": _frozen(task),
            "fingerprints": list(task.wanted.values()),
        }
        for number, task in enumerate(tasks)
    ]
    batch = {"nonce": nonce, "size": len(tasks), "reserved": reserved, "tier": tier}
    store.write("batches/intend", run=tasks[0].run, batch=batch, asks=asks)


def _frozen(task: Task) -> str:
    request = task.request
    asked = {"traits": [trait.name for trait in request.traits], "tier": request.tier, "reason": request.reason}
    return json.dumps({name: getattr(task, name) for name in _KEPT} | asked | {"assessed": bool(request.assessment)})


def thawed(frozen: str, message: Message, rubric: Rubric) -> Task:
    saved: dict[str, Any] = json.loads(frozen)
    request = Request(
        message=message,
        rubric=rubric,
        traits=tuple(rubric.traits[name] for name in saved["traits"]),
        tier=saved["tier"],
        reason=saved["reason"],
        # Reading an answer only needs to know that there was one.
        assessment="" if saved["assessed"] else None,
    )
    return Task(request=request, **{name: saved[name] for name in _KEPT})
