"""Bounds on the answer's schema. Held to a schema without them, a small model repeats itself in a string for ever.

`arrays` limits only the lists. It is the same whichever traits are asked, since a hosted API caches the schema with the
prompt. `tight` also limits strings, and spells out one entry for each trait that is asked, with the scores that it may
have: a server that enforces it can only give a whole answer.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from traitgraph.judges.openai.dialect import AnswerFormat
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.scales import NOT_APPLICABLE

JsonSchema: TypeAlias = dict[str, Any]

_CHARACTERS = {"explanation": 300, "quote": 160}
_OTHER_CHARACTERS = 100
_OTHER_ITEMS = 5
_INDICATORS_PER_TRAIT = 3
_MOST_LISTED_STEPS = 100
_STEPS_OF_A_SMOOTH_SCALE = 20
_CONFIDENCES = [tenths / 10 for tenths in range(11)]


def bounded(schema: JsonSchema, format: AnswerFormat, rubric: Rubric, asked: Sequence[Trait]) -> JsonSchema:
    """Return a copy of the answer's schema with the bounds of this format."""
    if format not in ("tight", "arrays"):
        return schema
    tight = format == "tight"
    traits = asked if tight else list(rubric.judged_traits.values())
    ids = [indicator.id.lower() for trait in traits for indicator in trait.indicators]
    items = {"scores": len(traits), "indicators": min(len(ids), _INDICATORS_PER_TRAIT * len(traits))}
    whole = _limited(schema, "", items, strings=tight)
    if not tight:
        return whole
    parts = whole["properties"]
    if ids and "indicators" in parts:
        parts["indicators"]["items"] = _one_of(parts["indicators"]["items"], id=ids, confidence=_CONFIDENCES)
    entry = parts["scores"].pop("items")
    entries = [_one_of(entry, trait=[trait.name], score=_possible_scores(trait)) for trait in traits]
    parts["scores"] |= {"prefixItems": entries, "minItems": len(entries)}
    return whole


def _limited(schema: JsonSchema, name: str, items: Mapping[str, int], *, strings: bool) -> JsonSchema:
    """Limit every array in a schema and, with `strings`, all free text. `name` is the key that it stands under."""
    if "anyOf" in schema:
        return schema | {"anyOf": [_limited(each, name, items, strings=strings) for each in schema["anyOf"]]}
    match schema.get("type"):
        case "object":
            limited = {key: _limited(each, key, items, strings=strings) for key, each in schema["properties"].items()}
            return schema | {"properties": limited}
        case "array":
            item = _limited(schema["items"], name, items, strings=strings)
            return schema | {"items": item, "maxItems": items.get(name, _OTHER_ITEMS)}
        case "string" if strings and "enum" not in schema:
            return schema | {"maxLength": _CHARACTERS.get(name, _OTHER_CHARACTERS)}
    return schema


def _one_of(entry: JsonSchema, **allowed: Sequence[object]) -> JsonSchema:
    """Return an object's schema with some of its keys held to lists of values."""
    return entry | {"properties": entry["properties"] | {key: {"enum": list(each)} for key, each in allowed.items()}}


def _possible_scores(trait: Trait) -> list[float | str]:
    """List the scores that a trait may be given. Grammars cannot hold a fraction to a range, but can to a list."""
    return [*(trait.scale.words or _points_on_scale(trait)), *([NOT_APPLICABLE] if trait.applies_if else [])]


def _points_on_scale(trait: Trait) -> list[float]:
    scale = trait.scale
    if scale.step is None:
        step = scale.width / _STEPS_OF_A_SMOOTH_SCALE
    else:
        step = scale.step * -(-round(scale.width / scale.step) // _MOST_LISTED_STEPS)
    points = {round(scale.min + step * number, 10) for number in range(int(scale.width / step + 1e-9) + 1)}
    points |= {scale.max, *(score for score, _ in trait.anchors)}
    return [int(point) if point == int(point) else point for point in sorted(points)]
