"""Reads the keys of a trait that say what kind of question it is, and what it may see."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import cast

from traitgraph.errors import did_you_mean
from traitgraph.rubric.checks import read_check
from traitgraph.rubric.document import Node, checked_name
from traitgraph.rubric.model import META_PART, Check, Polarity, Unit
from traitgraph.rubric.scales import NOT_APPLICABLE, PASS_FAIL, Scale

KEYS = ("type", "choices", "applies_if", "check", "sees", "unit", "was")

_PARTS = ("system", "history", "tools", "reference")
_MOST_CHOICES = 50
# The keys that mean nothing for each kind of trait.
_NOT_FOR = {
    "scale": ("choices",),
    "pass_fail": ("choices", "scale", "anchors", "signal"),
    "choice": ("scale", "anchors", "signal", "polarity", "weight", "indicators"),
    "check": ("choices", "scale", "anchors", "signal", "indicators", "applies_if", "evidence"),
}


@dataclass(frozen=True, kw_only=True)
class QuestionKind:
    """The fields of a `Trait` that these keys decide."""

    scale: Scale
    polarity: Polarity = "positive"
    choices: tuple[tuple[str, str], ...] = ()
    check: Check | None = None
    sees: tuple[str, ...] = ()
    unit: Unit = "message"


def read_question(
    node: Node, fields: Mapping[str, Node], scale: Scale, sees: tuple[str, ...], read_file: Callable[[str, Node], str]
) -> QuestionKind:
    """Return the kind of question that a trait asks. `scale` and `sees` hold unless its fields say otherwise."""
    kind = _kind(node, fields)
    unit = cast(Unit, fields["unit"].choice(["message", "conversation"])) if "unit" in fields else "message"
    question = QuestionKind(scale=PASS_FAIL, sees=read_sees(fields["sees"]) if "sees" in fields else sees, unit=unit)
    polarity = cast(Polarity, fields["polarity"].choice(["positive", "negative"])) if "polarity" in fields else None
    if kind == "scale":
        if polarity is None:
            raise node.entries().get("polarity", node).error(f"{node.name} has no polarity.")
        return replace(question, scale=scale, polarity=polarity)
    if polarity == "negative":
        raise fields["polarity"].error(f"a pass is always good, so word {node.name} as what a good message does.")
    if kind == "choice":
        choices = _choices(node, fields.get("choices"))
        return replace(question, scale=Scale(type="choice", choices=tuple(dict(choices))), choices=choices)
    if kind == "pass_fail":
        return question
    check = read_check(fields["check"], read_file)
    if check.kind == "python":
        return replace(question, check=check)
    for key in ("sees", "unit"):
        if key in fields:
            raise fields[key].error(f"a {check.kind} check looks at the message alone, so it takes no {key}.")
    return replace(question, check=check, sees=("reference",) if check.kind == "equals" else ())


def read_sees(node: Node) -> tuple[str, ...]:
    """Return the parts of the context that a `sees` names, in order."""
    parts = set()
    for item in [node] if isinstance(node.value, str) else node.items():
        part = item.text()
        column = part.removeprefix(META_PART)
        stored = re.sub(r"\W+", "_", column.lower()).strip("_")
        if part.startswith(META_PART) and (column != stored or not column):
            raise item.error(
                f"columns are stored in lower case with _ between words, so write meta.{stored or 'NAME'}."
            )
        if part not in _PARTS and not part.startswith(META_PART):
            advice = did_you_mean(part, _PARTS) or f" A column is written meta.{part}."
            raise item.error(f'sees takes {", ".join(_PARTS)} and meta.COLUMN; not "{part}".{advice}')
        parts.add(part)
    return tuple(sorted(parts))


def _kind(node: Node, fields: Mapping[str, Node]) -> str:
    kind = fields["type"].choice(["scale", "pass_fail", "choice"]) if "type" in fields else None
    if "check" in fields and kind not in (None, "pass_fail"):
        raise fields["type"].error("a check passes or fails. Leave type out.")
    kind = "check" if "check" in fields else kind or "scale"
    for key in _NOT_FOR[kind]:
        if key in fields:
            called = "a check" if kind == "check" else f"of type {kind}"
            advice = " Add type: choice." if key == "choices" and kind == "scale" else " Leave it out."
            raise fields[key].error(f"{node.name} is {called}, which takes no {key}.{advice}")
    return kind


def _choices(trait: Node, node: Node | None) -> tuple[tuple[str, str], ...]:
    """Return each choice with its description, by name: the order of YAML keys must not change the wording."""
    if node is None:
        raise trait.error(f"{trait.name} has no choices.")
    if isinstance(node.value, list):
        named = [(item.text(), item, "") for item in node.value]
    else:
        named = [(name, each, "" if each.value is None else each.text()) for name, each in node.entries().items()]
    choices: dict[str, str] = {}
    for name, place, description in named:
        checked_name(name, place, "choice")
        if name == NOT_APPLICABLE:
            raise place.error(f"{NOT_APPLICABLE} is not a choice but the lack of one. Use applies_if.")
        if name in choices:
            raise place.error(f"the choice {name} is listed twice.")
        choices[name] = description
    if not 2 <= len(choices) <= _MOST_CHOICES:
        raise node.error(f"{trait.name} needs from 2 to {_MOST_CHOICES} choices, and has {len(choices)}.")
    return tuple(sorted(choices.items()))
