"""A rubric's own test cases: messages, and the ranges in which some of their scores must fall."""

from collections.abc import Mapping
from dataclasses import dataclass

from traitgraph.errors import did_you_mean
from traitgraph.rubric.document import Node
from traitgraph.rubric.files import RubricFiles
from traitgraph.rubric.model import Rubric


@dataclass(frozen=True, kw_only=True)
class Case:
    """A message that tests a rubric, and the scores that it must get."""

    name: str
    content: str
    prompt: str | None = None
    evidence: str | None = None
    expect: Mapping[str, tuple[float, float]]
    """By trait, the lowest and the highest score that pass."""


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
    fields = node.fields(required=["content", "expect"], optional=["prompt", "evidence"])
    # Line breaks are kept: a case about lists and headings depends on them.
    texts = {key: field.verbatim().strip("\n") for key, field in fields.items() if key != "expect"}
    expect = {trait: _range(trait, wanted, rubric) for trait, wanted in fields["expect"].entries().items()}
    if not expect:
        raise fields["expect"].error(f"{name} expects nothing, so it could never fail.")
    return Case(name=name, expect=expect, **texts)


def _range(trait: str, node: Node, rubric: Rubric) -> tuple[float, float]:
    if trait not in rubric.traits:
        advice = did_you_mean(trait, rubric.traits) or " Take it out of the case, or add the trait."
        raise node.error(f'a case expects a score for "{trait}", which is not a trait of this rubric.{advice}')
    ends = [end.number() for end in node.items()] if isinstance(node.value, list) else [node.number()] * 2
    if len(ends) != 2 or ends[0] > ends[1]:
        raise node.error(f"write what is expected of {trait} as one score or as [lowest, highest].")
    scale = rubric.traits[trait].scale
    for end in ends:
        if not scale.holds(end):
            raise node.error(f"a case expects {end:g} of {trait}, outside its scale of {scale}.")
    return ends[0], ends[1]
