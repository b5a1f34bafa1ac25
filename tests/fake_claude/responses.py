"""What goes on the wire: JSON, errors and server-sent events."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from tests.fake_claude import replies
from tests.fake_claude.replies import Error, Raw

_DELTA_CHARACTERS = 200
_OVERLOADED = replies.error(529, message="Overloaded")


@dataclass(frozen=True)
class Response:
    body: bytes
    status: int = 200
    content_type: str = "application/json"
    headers: dict[str, str] = field(default_factory=dict)
    broken: bool = False
    """Whether the connection closes half way through the body."""


def of_json(document: object) -> Response:
    return Response(json.dumps(document).encode())


def of_failure(reply: Error | Raw) -> Response:
    if isinstance(reply, Raw):
        return Response(reply.body, content_type=reply.content_type)
    headers = {} if reply.retry_after is None else {"retry-after": str(reply.retry_after)}
    return Response(json.dumps(reply.body()).encode(), reply.status, headers=headers)


def of_message(message: dict, mishap: str | None, *, stream: bool) -> Response | None:
    """`None` closes the connection without a word."""
    if mishap in ("hang", "drop"):
        return None
    if not stream:
        if mishap == "stream error":
            return of_failure(_OVERLOADED)
        return Response(json.dumps(message).encode(), broken=mishap is not None)
    events = list(_events(message))
    if mishap in ("stream error", "stream cut"):
        events[-2:] = [_OVERLOADED.body()] if mishap == "stream error" else []
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Response(body.encode(), content_type="text/event-stream", broken=mishap == "stream broken")


def _events(message: dict) -> Iterator[dict]:
    ending = {key: message[key] for key in ("stop_reason", "stop_sequence", "stop_details")}
    usage = message["usage"]
    opening = {**usage, "output_tokens": 1, "output_tokens_details": None}
    yield {"type": "message_start", "message": {**message, **dict.fromkeys(ending), "content": [], "usage": opening}}
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        blank = {key: value if key == "type" else "" for key, value in block.items()}
        yield {"type": "content_block_start", "index": index, "content_block": blank}
        for delta in _deltas(block):
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    only_at_the_start = ("cache_creation", "service_tier", "inference_geo")
    totals = {key: value for key, value in usage.items() if key not in only_at_the_start}
    yield {"type": "message_delta", "delta": ending, "usage": totals}
    yield {"type": "message_stop"}


def _deltas(block: dict) -> Iterator[dict]:
    if block["type"] == "thinking":
        yield {"type": "signature_delta", "signature": block["signature"]}
        return
    for start in range(0, len(block["text"]), _DELTA_CHARACTERS):
        yield {"type": "text_delta", "text": block["text"][start : start + _DELTA_CHARACTERS]}
