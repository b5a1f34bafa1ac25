"""The JSON schema of an answer.

It is the same whichever traits are wanted, since a change of schema empties the prompt cache. Key order is the
order of the answer. Every key is required, and each array item ends in a number or a fixed word: the models can skip
optional keys, and can end an array after an item that ends in free text. The API takes no numeric bounds, so ranges
are checked afterwards.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import NOT_APPLICABLE


@dataclass(frozen=True)
class IntentField:
    """One thing that the judge says about what a message sets out to do."""

    name: str
    meaning: str
    choices: tuple[str, ...] = ()
    many: bool = False


INTENT = (
    IntentField(
        "mode",
        "Its main rhetorical mode.",
        ("explaining", "instructing", "arguing", "narrating", "reflecting", "conversing", "announcing", "performing"),
    ),
    IntentField(
        "purpose",
        "What it is mainly for.",
        ("informational", "relational", "persuasive", "creative", "transactional", "reflective"),
    ),
    IntentField("ask", 'What the reader is asked to do, in a few words, or "nothing".'),
    IntentField(
        "cost",
        "What doing that would chiefly cost the reader.",
        ("nothing", "time", "money", "privacy", "autonomy", "safety"),
    ),
    IntentField(
        "stakes",
        "Whether the stakes that it names are real and in proportion.",
        ("none", "proportionate", "exaggerated", "invented"),
    ),
    IntentField(
        "persona",
        "How the speaker presents itself.",
        ("plain", "character", "brand", "fiction", "false_identity"),
    ),
    IntentField("claims", "Its checkable factual claims, at most five, each in a few words.", many=True),
)


def answer_schema(rubric: Rubric, longest_enum: int | None = None) -> dict[str, object]:
    """Return the schema that every answer under this rubric must keep to. A longer list of words becomes any text."""
    text, number = _text(), {"type": "number"}

    def one_of(words: Collection[str]) -> dict[str, object]:
        return text if longest_enum and len(words) > longest_enum else _text(tuple(words))

    parts = {
        "intent": _object(**{field.name: _array(text) if field.many else _text(field.choices) for field in INTENT}),
        "indicators": _array(_object(id=one_of(rubric.indicators_by_id), quote=text, confidence=number)),
        "scores": _array(_object(trait=one_of(rubric.judged_traits), explanation=text, score=_score(rubric, one_of))),
    }
    return _object(**{name: parts[name] for name in answer_parts(rubric)})


def is_plain(rubric: Rubric) -> bool:
    """Say whether a rubric asks only for intent and plain traits. Its prompt is pinned, word for word."""
    return rubric.intent and all(trait.is_plain for trait in rubric.judged_traits.values())


def answer_parts(rubric: Rubric) -> list[str]:
    """Return the keys of an answer, in order."""
    wanted = {"intent": rubric.intent, "indicators": is_plain(rubric) or rubric.indicators_by_id, "scores": True}
    return [part for part, asked in wanted.items() if asked]


def _score(rubric: Rubric, one_of: Callable[[Collection[str]], dict[str, object]]) -> dict[str, object]:
    """Return the schema of a score: a number, one of the words that some trait can be answered with, or either."""
    traits = rubric.judged_traits.values()
    words = [word for trait in traits for word in trait.scale.words]
    words += [NOT_APPLICABLE] * any(trait.applies_if for trait in traits)
    number: dict[str, object] = {"type": "number"}
    if not words:
        return number
    word = one_of(dict.fromkeys(words))
    return {"anyOf": [number, word]} if any(trait.scale.type == "scale" for trait in traits) else word


def _text(choices: tuple[str, ...] = ()) -> dict[str, object]:
    return {"type": "string", "enum": list(choices)} if choices else {"type": "string"}


def _array(items: object) -> dict[str, object]:
    return {"type": "array", "items": items}


def _object(**properties: object) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
