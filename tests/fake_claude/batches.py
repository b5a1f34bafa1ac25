"""A Message Batch: what creating one checks, and how it is shown."""

import json
import random
import re
import threading
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from tests.fake_claude.rejection import require, require_fields
from tests.fake_claude.seen import Seen

MAX_BYTES = 256 * 10**6
_CUSTOM_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")


@dataclass(kw_only=True, eq=False)
class Batch:
    custom_ids: list[str]
    id: str = field(default_factory=lambda: f"msgbatch_{uuid4().hex}")
    requests: list[Seen] = field(default_factory=list, repr=False)
    """Those whose `params` are valid. The others come back as errors."""
    results: dict[str, dict] = field(default_factory=dict, repr=False)
    created_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    canceled_at: datetime | None = None
    ended_at: datetime | None = None
    ending: threading.Lock = field(default_factory=threading.Lock, repr=False)

    @property
    def status(self) -> str:
        return "ended" if self.ended_at else "canceling" if self.canceled_at else "in_progress"

    def shown(self, origin: str) -> dict:
        status = self.status
        ended = status == "ended"
        counts = Counter(self.results[each]["type"] if ended else "processing" for each in self.custom_ids)
        return {
            "id": self.id,
            "type": "message_batch",
            "processing_status": status,
            "request_counts": {
                key: counts[key] for key in ("processing", "succeeded", "errored", "canceled", "expired")
            },
            "created_at": _written(self.created_at),
            "expires_at": _written(self.created_at + timedelta(hours=24)),
            "ended_at": _written(self.ended_at) if ended else None,
            "cancel_initiated_at": _written(self.canceled_at),
            "archived_at": None,
            "results_url": f"{origin}/v1/messages/batches/{self.id}/results" if ended else None,
        }

    def shuffled_results(self) -> bytes:
        lines = [json.dumps({"custom_id": each, "result": self.results[each]}) + "\n" for each in self.custom_ids]
        random.Random(1).shuffle(lines)
        return "".join(lines).encode()


def check_creation(body: dict) -> None:
    require_fields(body, "body", ("requests",))
    requests = body["requests"]
    require(isinstance(requests, list) and 1 <= len(requests) <= 100_000, "requests: must hold 1 to 100000 items")
    for request in requests:
        require_fields(request, "requests", ("custom_id", "params"))
        custom_id = request["custom_id"]
        require(isinstance(custom_id, str) and _CUSTOM_ID.fullmatch(custom_id), "requests.custom_id: invalid")
    require(len({each["custom_id"] for each in requests}) == len(requests), "requests.custom_id: must be unique")


def json_values(value: object) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + sum(map(json_values, inner))


def page(batches: list[Batch], query: dict[str, str], origin: str) -> dict:
    require_fields(query, "query", (), ("limit", "after_id", "before_id"))
    limit = query.get("limit", "20")
    require(limit.isdigit() and 1 <= int(limit) <= 1000, "limit: must be from 1 to 1000")
    backwards = "before_id" in query
    rest = batches if backwards else batches[::-1]
    if cursor := query.get("before_id") or query.get("after_id"):
        ids = [batch.id for batch in rest]
        require(cursor in ids, f"no batch {cursor}")
        rest = rest[ids.index(cursor) + 1 :]
    chosen = rest[: int(limit)][:: -1 if backwards else 1]
    return {
        "data": [batch.shown(origin) for batch in chosen],
        "has_more": len(rest) > len(chosen),
        "first_id": chosen[0].id if chosen else None,
        "last_id": chosen[-1].id if chosen else None,
    }


def _written(moment: datetime | None) -> str | None:
    return moment and moment.isoformat().replace("+00:00", "Z")
