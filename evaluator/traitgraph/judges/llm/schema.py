"""The JSON schema of an answer.

It is the same whichever traits are wanted, since a change of schema empties the prompt cache. Key order is the
order of the answer. Every key is required, and each array item ends in a number: the models can skip optional keys,
and can end an array after an item that ends in free text. The API takes no numeric bounds, so ranges are checked here.
"""

from dataclasses import dataclass

from traitgraph.rubric.model import Rubric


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


def answer_schema(rubric: Rubric) -> dict[str, object]:
    """Return the schema that every answer under this rubric must keep to."""
    text = _text()
    number = {"type": "number"}
    ids = tuple(indicator.id.lower() for trait in rubric.traits.values() for indicator in trait.indicators)
    return _object(
        intent=_object(**{field.name: _array(text) if field.many else _text(field.choices) for field in INTENT}),
        indicators=_array(_object(id=_text(ids), quote=text, confidence=number)),
        scores=_array(_object(trait=_text(tuple(rubric.traits)), explanation=text, score=number)),
    )


def _text(choices: tuple[str, ...] = ()) -> dict[str, object]:
    return {"type": "string", "enum": list(choices)} if choices else {"type": "string"}


def _array(items: object) -> dict[str, object]:
    return {"type": "array", "items": items}


def _object(**properties: object) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
