"""Between any judge and the store: only scores on the scale, and quotes that are in the message, get through."""

import re
from dataclasses import replace

from traitgraph.judges.protocol import Answer, Assessed, Detection, Failed, Refused, Request, Score, Scored
from traitgraph.rubric.scales import NOT_APPLICABLE, Scale

_SURROGATE = re.compile("[\ud800-\udfff]")
_ALIKE = {mark: f"[{marks}]" for marks in ("'’‘", '"“”') for mark in marks}
_CONFIDENCE = Scale()


def checked(answer: Answer, request: Request) -> Answer:
    """Return the answer without what the rubric, the message or the store could not bear out."""
    match answer:
        case Assessed():
            return replace(answer, text=_storable(answer.text))
        case Scored():
            return _checked_scores(answer, request)
        case Failed() | Refused():
            return replace(answer, cause=_storable(answer.cause))
    return answer


def _checked_scores(answer: Scored, request: Request) -> Scored | Failed:
    scores: dict[str, Score] = {}
    spoiled: dict[str, str] = {}
    for trait in request.traits:
        score = answer.scores.get(trait.name)
        if score is None:
            spoiled[trait.name] = answer.spoiled.get(trait.name, "left out of the answer")
        elif (value := trait.answer(score.value)) is not None:
            explanation = _storable(score.explanation)
            scores[trait.name] = (
                score if value is score.value and explanation is score.explanation else Score(value, explanation)
            )
        else:
            spoiled[trait.name] = f"{ascii(score.value)[:30]} is not {_a_score_on(trait.scale)}"
    if not scores:
        return Failed(cause=describe(spoiled), receipt=answer.receipt)
    detections, dropped = _checked_detections(
        answer, request, {name for name, score in scores.items() if score.value != NOT_APPLICABLE}
    )
    intent = {
        key: _storable(value) if isinstance(value, str) else [_storable(item) for item in value]
        for key, value in answer.intent.items()
    }
    return replace(answer, scores=scores, spoiled=spoiled, detections=detections, dropped_quotes=dropped, intent=intent)


def _a_score_on(scale: Scale) -> str:
    return f"a score from {scale}" if scale.type == "scale" else f"one of {scale}" if scale.choices else str(scale)


def describe(spoiled: dict[str, str]) -> str:
    """Put the causes of missing scores in one line, with traits that share a cause named together."""
    traits_by_cause: dict[str, list[str]] = {}
    for trait, cause in spoiled.items():
        traits_by_cause.setdefault(cause, []).append(trait)
    return "; ".join(
        f"{', '.join(traits) if len(traits) <= 3 else f'{len(traits)} traits'}: {cause}"
        for cause, traits in traits_by_cause.items()
    )


def _checked_detections(answer: Scored, request: Request, scored: set[str]) -> tuple[tuple[Detection, ...], int]:
    kept: dict[tuple[str, str], Detection] = {}
    dropped = answer.dropped_quotes
    for detection in answer.detections:
        if detection.trait not in scored:
            continue
        known = any(each.id == detection.indicator for each in request.rubric.traits[detection.trait].indicators)
        quote = locate(detection.quote, request.message.content)
        if not known or quote is None:
            dropped += 1
            continue
        confidence = detection.confidence if _CONFIDENCE.holds(detection.confidence) else None
        if quote is not detection.quote or confidence is not detection.confidence:
            detection = replace(detection, quote=quote, confidence=confidence)
        kept.setdefault((detection.trait, detection.indicator), detection)
    return tuple(kept.values()), dropped


def locate(quote: str, text: str) -> str | None:
    """Return the text's own spelling of a quote. A judge may straighten quotation marks and rejoin lines, no more."""
    quote = quote.strip()
    if not quote or quote in text:
        return quote or None
    words = ("".join(_ALIKE.get(mark) or re.escape(mark) for mark in word) for word in quote.split())
    found = re.search(r"\s+".join(words), text)
    return found.group() if found else None


def _storable(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
