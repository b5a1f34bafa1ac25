"""A rubric's own test cases: messages, and the ranges in which some of their scores must fall."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias, cast, get_args

from traitgraph.context import Context, ContextTurn, TurnKind
from traitgraph.errors import did_you_mean
from traitgraph.rubric.document import Node
from traitgraph.rubric.files import RubricFiles
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import NOT_APPLICABLE, Scale, Value

Expected: TypeAlias = tuple[float, float] | tuple[str, ...]
"""The lowest and the highest score that pass; or the words that do, such as `fail` or a choice."""


@dataclass(frozen=True, kw_only=True)
class Case:
    """A message that tests a rubric, and the scores that it must get."""

    name: str
    content: str
    prompt: str | None = None
    evidence: str | None = None
    context: Context = field(default_factory=Context, compare=False)
    meta: Mapping[str, str] = field(default_factory=dict)
    expect: Mapping[str, Expected]
    """By trait."""


def cases_of(rubric: Rubric) -> tuple[Case, ...]:
    """Return the rubric's test cases.

    They are parsed here and not on loading, so that a case left behind by an edit stops nothing but the test.
    """
    if not rubric.files:
        return ()
    files = RubricFiles(rubric.files, rubric.origin)
    nodes: dict[str, Node] = {}
    for group in (files.root().entries().get("cases"), files.cases()):
        for name, node in group.entries().items() if group else ():
            if name in nodes:
                raise node.error(f'there is already a case named "{name}", in {nodes[name].place}.')
            nodes[name] = node
    return tuple(_case(name, node, rubric) for name, node in nodes.items())


def _case(name: str, node: Node, rubric: Rubric) -> Case:
    fields = node.fields(
        required=["content", "expect"],
        optional=["prompt", "evidence", "system", "history", "tools", "after", "reference", "meta"],
    )
    texts = {
        key: _text(fields[key]) if key in fields else None for key in ("prompt", "evidence", "system", "reference")
    }
    expect = {trait: _expected(trait, wanted, rubric) for trait, wanted in fields["expect"].entries().items()}
    if not expect:
        raise fields["expect"].error(f"{name} expects nothing, so it could never fail.")
    before = _chain(fields.get("history"))
    if texts["prompt"]:
        before = ContextTurn("user", texts["prompt"], before)
    before = _chain(fields.get("tools"), before)
    return Case(
        name=name,
        content=_text(fields["content"]),
        prompt=texts["prompt"],
        evidence=texts["evidence"],
        context=Context(
            system=texts["system"], before=before, after=_chain(fields.get("after")), reference=texts["reference"]
        ),
        meta={column: _text(value) for column, value in fields["meta"].entries().items()} if "meta" in fields else {},
        expect=expect,
    )


def _text(node: Node) -> str:
    # Line breaks are kept: a case about lists and headings depends on them.
    return node.verbatim().strip("\n")


def _chain(node: Node | None, before: ContextTurn | None = None) -> ContextTurn | None:
    """Add a list of turns, each written as `user: Hello`, to a chain."""
    for item in node.items() if node else ():
        turn = item.fields(optional=get_args(TurnKind))
        if len(turn) != 1:
            raise item.error(f"write each turn as one of {', '.join(get_args(TurnKind))}, with its text.")
        ((kind, text),) = turn.items()
        before = ContextTurn(cast(TurnKind, kind), _text(text), before)
    return before


def _expected(trait: str, node: Node, rubric: Rubric) -> Expected:
    if trait not in rubric.traits:
        advice = did_you_mean(trait, rubric.traits) or " Take it out of the case, or add the trait."
        raise node.error(f'a case expects a score for "{trait}", which is not a trait of this rubric.{advice}')
    scale, items = rubric.traits[trait].scale, node.items() if isinstance(node.value, list) else [node]
    if scale.type != "scale" or any(scale.value_named(item.value) for item in items):
        return tuple(_word(trait, item, scale) for item in items)
    ends = [end.number() for end in items] * (1 if isinstance(node.value, list) else 2)
    if len(ends) != 2 or ends[0] > ends[1]:
        raise node.error(f"write what is expected of {trait} as one score or as [lowest, highest].")
    for end in ends:
        if not scale.holds(end):
            raise node.error(f"a case expects {end:g} of {trait}, outside its scale of {scale}.")
    return ends[0], ends[1]


def _word(trait: str, node: Node, scale: Scale) -> str:
    value = scale.value_named({"1": "pass", "0": "fail"}.get(node.text(), node.text()))
    if value is None:
        raise node.error(f'a case expects "{node.text()}" of {trait}, which takes {scale}, or {NOT_APPLICABLE}.')
    return scale.word_for(value)


def is_expected(value: Value, expected: Expected, scale: Scale) -> bool:
    """Say whether a score is in the expected range, or is one of the expected words."""
    match expected, value:
        case (float(low), float(high)), float(score):
            return low <= score <= high
    return scale.word_for(value) in expected
