"""From the text that a model wrote to an answer. The schema is not trusted: some servers ignore it."""

import json
from collections import Counter
from dataclasses import replace
from typing import Any

from traitgraph.judges.llm.prompt import user_turn
from traitgraph.judges.llm.schema import INTENT
from traitgraph.judges.protocol import Assessed, Detection, Failed, Receipt, Request, Score, Scored, WritingRequest
from traitgraph.rubric.checks import schema_validator


def answer_in(text: str, request: Request, receipt: Receipt) -> Scored | Assessed | Failed:
    """Return what a model's finished text amounts to: an assessment or scores, whichever was asked for."""
    if not text.strip():
        return Failed(cause="the answer is empty", receipt=receipt)
    if isinstance(request, WritingRequest) and request.schema:
        try:
            schema_validator(json.dumps(request.schema)).validate(json.loads(text := _unwrapped(text, request)))
        except (ValueError, RecursionError):
            return Failed(cause="the answer is not JSON of the shape that was asked for", receipt=receipt)
    return Assessed(text=text, receipt=receipt) if request.wants_assessment else parse(text, request, receipt)


def parse(text: str, request: Request, receipt: Receipt) -> Scored | Failed:
    """Read the scores, detections and intent from a model's JSON. They have yet to be checked."""
    try:
        document = json.loads(_unwrapped(text, request), object_pairs_hook=_without_repeated_keys)
    except (ValueError, RecursionError):
        return Failed(cause="the answer is not JSON", receipt=receipt)
    if not isinstance(document, dict) or not isinstance(document.get("scores"), list):
        return Failed(cause="the answer has no list of scores", receipt=receipt)

    items = [(str(item.get("trait")).lower(), item) for item in _objects(document["scores"])]
    times = Counter(name for name, _ in items)
    detections, unknown = _detections(document.get("indicators"), request)
    return Scored(
        scores={
            name: Score(item["score"], _text(item.get("explanation")))
            for name, item in items
            if times[name] == 1 and "score" in item
        },
        spoiled={name: "scored more than once" for name, count in times.items() if count > 1},
        detections=detections,
        dropped_quotes=unknown,
        intent=_intent(document.get("intent")) if request.rubric.intent else {},
        receipt=receipt,
    )


def _unwrapped(text: str, request: Request) -> str:
    """Return the object inside prose or a code fence, unless the prose only quotes it from what was to be scored."""
    start, end = text.find("{"), text.rfind("}") + 1
    if start < 0 or text.lstrip().startswith(("{", "[")):
        return text
    quoted = "".join(text[start:end].split()) in "".join(user_turn(replace(request, assessment=None)).split())
    return text if quoted else text[start:end]


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object without the keys that occur twice, as neither value can be trusted."""
    found = dict(pairs)
    if len(found) == len(pairs):
        return found
    times = Counter(key for key, _ in pairs)
    return {key: value for key, value in pairs if times[key] == 1}


def _detections(items: object, request: Request) -> tuple[tuple[Detection, ...], int]:
    known = request.rubric.indicators_by_id
    found = _objects(items)
    detections = tuple(
        Detection(trait=named[0], indicator=named[1], quote=_text(item.get("quote")), confidence=item.get("confidence"))
        for item in found
        if (named := known.get(_text(item.get("id")).lower()))
    )
    return detections, len(found) - len(detections)


def _intent(given: object) -> dict[str, str | list[str]]:
    intent: dict[str, str | list[str]] = {}
    for field in INTENT:
        value = given.get(field.name) if isinstance(given, dict) else None
        if field.many and isinstance(value, list):
            intent[field.name] = [item for item in value if isinstance(item, str)]
        elif not field.many and isinstance(value, str):
            intent[field.name] = value.lower() if field.choices else value
    return intent


def _objects(items: object) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def cut_off(limit: int) -> str:
    """Return the cause for an answer that reached its limit on output."""
    return f"the answer was cut off at {limit:,} tokens. Raise the setting max_output_tokens"
