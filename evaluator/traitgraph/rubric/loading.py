"""Builds a validated rubric from its YAML. Every error names the file, the line and the cause."""

import re
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any, cast

from traitgraph.errors import InputError, did_you_mean
from traitgraph.rubric.document import Node, checked_name
from traitgraph.rubric.files import RubricFiles, read_files
from traitgraph.rubric.model import (
    Dimension,
    Indicator,
    Place,
    Routing,
    Rubric,
    SignalRule,
    Trait,
    VerdictRule,
    Verdicts,
)
from traitgraph.rubric.questions import KEYS as QUESTION_KEYS
from traitgraph.rubric.questions import read_question, read_sees
from traitgraph.rubric.scales import Scale

BUILTIN_RUBRICS: tuple[str, ...] = ("character", "ergonomics")
TEMPLATES = ("support", "retrieval", "coding", "blank")

_INDICATOR_ID = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_MOST_TRAITS = 200
_MOST_INDICATORS = 1000
_SIGNALS = ("filler_count", "preamble_words", "density")


def load_rubric(path: Path) -> Rubric:
    """Return the rubric in one YAML file, or in a folder with `rubric.yaml` and one file per dimension.

    The limits on its size hold only here: a rubric that a store has kept is never refused.
    """
    rubric = _parse(RubricFiles(*read_files(path), on_disk=True))
    sizes = {
        "traits": (len(rubric.traits), _MOST_TRAITS),
        "indicators": (len(rubric.indicators_by_id), _MOST_INDICATORS),
    }
    for what, (size, most) in sizes.items():
        if size > most:
            raise InputError(f"{path} has {size:,} {what}, and a rubric may have {most:,}. Split it into several.")
    return rubric


def load_template(name: str) -> Rubric:
    """Return one of the short rubrics that `init` can start from."""
    if name not in TEMPLATES:
        advice = did_you_mean(name, TEMPLATES) or f" There are: {', '.join(TEMPLATES)}."
        raise InputError(f'there is no template "{name}".{advice}')
    return load_rubric(Path(__file__).with_name("templates") / f"{name}.yaml")


@cache
def load_builtin(name: str) -> Rubric:
    """Return the rubric of this name that ships with traitgraph."""
    if name not in BUILTIN_RUBRICS:
        advice = did_you_mean(name, BUILTIN_RUBRICS) or f" There are: {', '.join(BUILTIN_RUBRICS)}."
        raise InputError(f'no built-in rubric named "{name}".{advice}')
    files, _ = read_files(Path(__file__).with_name("builtin") / name)
    return parse_rubric(files, name)


def parse_rubric(files: Mapping[str, str], origin: str) -> Rubric:
    """Return the rubric in these YAML texts, keyed by file name as in `Rubric.files`.

    Errors show a file as `origin/name`.
    """
    return _parse(RubricFiles(files, origin))


def _parse(source: RubricFiles) -> Rubric:
    root = source.root()
    fields = root.fields(
        required=["name"],
        optional=[
            *("instructions", "scale", "dimensions", "traits", "sees", "intent"),
            *("flag_at", "verdicts", "routing", "waive", "cases"),
        ],
    )
    name = checked_name(fields["name"].text(), fields["name"], "rubric")
    scale = _scale(fields["scale"]) if "scale" in fields else Scale()
    taxonomy = _Taxonomy(source, scale, read_sees(fields["sees"]) if "sees" in fields else ())
    if "traits" in fields:
        dimensions = taxonomy.dimensions({name: _only_dimension(source, name, fields)})
    else:
        dimensions = taxonomy.dimensions(_dimension_nodes(source, root, fields.get("dimensions")))
    traits = {trait.name: trait for dimension in dimensions for trait in dimension.traits}
    taxonomy.check_renames(traits)
    waived = fields["waive"].entries() if "waive" in fields else {}
    return Rubric(
        name=name,
        instructions=_optional_text(fields.get("instructions")),
        dimensions=dimensions,
        intent=fields["intent"].flag() if "intent" in fields else Rubric.intent,
        flag_at=_share(fields["flag_at"]) if "flag_at" in fields else Rubric.flag_at,
        verdicts=_verdicts(fields["verdicts"], traits) if "verdicts" in fields else None,
        routing=_routing(fields["routing"]) if "routing" in fields else Routing(),
        files=source.texts,
        origin=source.origin,
        places={**taxonomy.places, **{("", key): node.place for key, node in fields.items()}},
        waivers={check: reason.text() for check, reason in waived.items()},
    )


def _only_dimension(source: RubricFiles, name: str, fields: Mapping[str, Node]) -> Node:
    """Return the dimension that a rubric's own `traits` form, as if it had been written out."""
    traits = fields["traits"]
    if "dimensions" in fields:
        raise traits.error("a rubric has either traits or dimensions. Move these traits into a dimension.")
    for other in source.dimensions:
        raise InputError(f"{source.start_of(other)}: the traits in {traits.place} leave this file out. Move it.")
    return Node(traits.place, name, {"traits": traits})


def _dimension_nodes(source: RubricFiles, root: Node, listed: Node | None) -> Mapping[str, Node]:
    if listed is None:
        nodes = {name: source.dimension(name) for name in source.dimensions}
    elif isinstance(listed.value, list):
        nodes = {}
        for item in listed.value:
            name = item.text()
            if name in nodes:
                raise item.error(f"the dimension {name} is listed twice.")
            if name not in source.dimensions:
                advice = did_you_mean(name, source.dimensions)
                raise item.error(f"the dimension {name} has no file {name}.yaml beside a rubric.yaml.{advice}")
            nodes[name] = source.dimension(name)
    else:
        nodes = dict(listed.entries())
    for name in source.dimensions:
        if listed is not None and (name not in nodes or isinstance(listed.value, dict)):
            raise InputError(
                f"{source.start_of(name)}: the dimensions in {listed.place} leave this file out. "
                "List it there, or move it out of the folder."
            )
    if not nodes:
        raise (listed or root).error("the rubric has no dimensions.")
    return nodes


class _Taxonomy:
    """Reads dimensions, traits and indicators, and remembers where each was written."""

    def __init__(self, source: RubricFiles, default_scale: Scale, default_sees: tuple[str, ...]) -> None:
        self._source = source
        self._default_sees = default_sees
        self.places: dict[tuple[str | float, ...], Place] = {}
        self._default_scale = default_scale
        self._indicator_places: dict[str, Place] = {}

    def dimensions(self, nodes: Mapping[str, Node]) -> tuple[Dimension, ...]:
        """Return the dimension that each node describes, with its traits."""
        return tuple(self._dimension(name, node, nodes) for name, node in nodes.items())

    def _dimension(self, name: str, node: Node, all_dimensions: Collection[str]) -> Dimension:
        checked_name(name, node, "dimension")
        fields = node.fields(required=["traits"], optional=["description"])
        traits = fields["traits"].entries()
        if not traits:
            raise node.error(f"{name} has no traits.")
        for trait_name, trait in traits.items():
            if trait_name in all_dimensions and (trait_name != name or len(traits) > 1):
                raise trait.error(
                    f"{trait_name} names both a trait and a dimension, so --traits {trait_name} would be ambiguous. "
                    "Only a dimension's one trait may share its name."
                )
        return Dimension(
            name=name,
            description=_optional_text(fields.get("description")),
            traits=tuple(self._trait(trait_name, trait, name) for trait_name, trait in traits.items()),
        )

    def _trait(self, name: str, node: Node, dimension: str) -> Trait:
        checked_name(name, node, "trait")
        if (name,) in self.places:
            raise node.error(f"the trait name {name} is already used in {self.places[name,]}.")
        self.places[name,] = node.place
        fields = node.fields(
            required=[] if "check" in node.entries() else ["description"],
            optional=[
                *("description", "polarity", "scale", "anchors", "indicators", "evidence", "signal", "weight", "label"),
                *QUESTION_KEYS,
            ],
        )
        scale = _scale(fields["scale"]) if "scale" in fields else self._default_scale
        return Trait(
            name=name,
            dimension=dimension,
            description=fields["description"].text() if "description" in fields else "",
            **vars(read_question(node, fields, scale, self._default_sees, self._source.attached)),
            anchors=self._anchors(name, fields["anchors"], scale) if "anchors" in fields else (),
            indicators=self._indicators(name, fields["indicators"]) if "indicators" in fields else (),
            evidence="evidence" in fields and fields["evidence"].flag(),
            signal=_signal(fields["signal"]) if "signal" in fields else None,
            weight=_positive(fields["weight"]) if "weight" in fields else Trait.weight,
            label=fields["label"].text() if "label" in fields else None,
            applies_if=fields["applies_if"].text() if "applies_if" in fields else None,
            was=checked_name(fields["was"].text(), fields["was"], "trait") if "was" in fields else None,
        )

    def check_renames(self, traits: Mapping[str, Trait]) -> None:
        """Raise an error if a trait's earlier name is still in use, or is claimed twice."""
        claimed = set(traits)
        for name, trait in traits.items():
            if trait.was in claimed:
                raise InputError(
                    f"{self.places[name,]}: {name} was {trait.was}, but another trait has or had that name."
                )
            claimed.add(trait.was or name)

    def _anchors(self, trait: str, node: Node, scale: Scale) -> tuple[tuple[float, str], ...]:
        anchors: dict[float, str] = {}
        for key, anchor in node.entries().items():
            score = Node(anchor.place, f"the score of an anchor of {trait}", key).number()
            if not scale.holds(score):
                raise anchor.error(f"{trait} has an anchor at {key}, outside its scale of {scale}.")
            if score in anchors:
                first = self.places[trait, score].line
                raise anchor.error(f"{trait} has a second anchor at {score:g}; the first is on line {first}.")
            anchors[score] = Node(anchor.place, f"the anchor at {key}", anchor.value).text()
            self.places[trait, score] = anchor.place
        return tuple(sorted(anchors.items()))

    def _indicators(self, trait: str, node: Node) -> tuple[Indicator, ...]:
        indicators = []
        for key, entry in node.entries().items():
            if not _INDICATOR_ID.fullmatch(key):
                raise entry.error(f'"{key}" cannot be an indicator id. Start with a letter; use A-Z, 0-9, - and _.')
            # The judge's schema lists ids in lower case.
            if first := self._indicator_places.get(key.lower()):
                raise entry.error(f"the indicator id {key} is already used in {first}. Capitals do not tell ids apart.")
            self._indicator_places[key.lower()] = self.places[trait, key] = entry.place
            indicators.append(_indicator(key, entry))
        # Ids are YAML keys, and the order of keys must not change what the judge is told.
        return tuple(sorted(indicators, key=lambda indicator: indicator.id))


def _indicator(key: str, node: Node) -> Indicator:
    if isinstance(node.value, str):
        return Indicator(id=key, description=node.text())
    fields = node.fields(required=["description"], optional=["cues"])
    cues = [_cue(item) for item in fields["cues"].items()] if "cues" in fields else []
    return Indicator(id=key, description=fields["description"].text(), cues=tuple(dict.fromkeys(cues)))


def _cue(node: Node) -> str:
    cue = node.text()
    if cue[0] in "“„‘" or cue[-1] == "”":
        raise node.error(f'the cue {cue} is in curly quotes, which YAML keeps as part of it. Use straight ones (").')
    return cue


def _optional_text(node: Node | None) -> str:
    return "" if node is None or (isinstance(node.value, str) and not node.value.strip()) else node.text()


def _positive(node: Node) -> float:
    if node.number() <= 0:
        raise node.error(f"{node.name} must be more than 0.")
    return node.number()


def _share(node: Node) -> float:
    if not 0 <= node.number() <= 1:
        raise node.error(f"{node.name} is a goodness, so it must be from 0 to 1 whatever the scale.")
    return node.number()


def _scale(node: Node) -> Scale:
    fields = node.fields(required=["min", "max"], optional=["step"])
    step = _positive(fields["step"]) if "step" in fields else None
    scale = Scale(min=fields["min"].number(), max=fields["max"].number(), step=step)
    if scale.min >= scale.max:
        raise node.error(f"the scale's min ({scale.min:g}) must be less than its max ({scale.max:g}).")
    if not scale.width / (step or 1) < 2**53:
        raise node.error(f"the scale of {scale} has more points than a score can tell apart.")
    if not scale.holds(scale.max):
        raise node.error(f"steps of {step:g} from {scale.min:g} never land on {scale.max:g}.")
    return scale


def _signal(node: Node) -> SignalRule:
    fields = node.fields(required=["name", "low", "high"])
    low, high = fields["low"].number(), fields["high"].number()
    if low == high:
        raise node.error("a signal's low and high must differ.")
    return SignalRule(name=cast(Any, fields["name"].choice(_SIGNALS)), low=low, high=high)


def _verdicts(node: Node, traits: Mapping[str, Trait]) -> Verdicts:
    fields = node.fields(required=["rules", "otherwise"])
    rules = tuple(_verdict_rule(rule, traits) for rule in fields["rules"].items())
    return Verdicts(rules=rules, otherwise=fields["otherwise"].text())


def _verdict_rule(node: Node, traits: Mapping[str, Trait]) -> VerdictRule:
    fields = node.fields(required=["verdict", "mean_of", "below"])
    names: list[str] = []
    for item in fields["mean_of"].items():
        name = item.text()
        if name not in traits:
            advice = did_you_mean(name, traits) or " Take it out of mean_of, or add the trait."
            raise item.error(f'a verdict rule names "{name}", which is not a trait of this rubric.{advice}')
        if not traits[name].scale.is_numeric:
            raise item.error(f"{name} has choices, which have no mean. Take it out of mean_of.")
        if name in names:
            raise item.error(f"a verdict rule names {name} twice.")
        names.append(name)
    if not names:
        raise fields["mean_of"].error("mean_of names no trait.")
    return VerdictRule(verdict=fields["verdict"].text(), mean_of=tuple(names), below=_share(fields["below"]))


def _routing(node: Node) -> Routing:
    fields = node.fields(optional=["cues", "goodness"])
    if "cues" in fields and not _positive(fields["cues"]).is_integer():
        raise fields["cues"].error("cues is a count of indicators, so it must be a whole number.")
    return Routing(
        cues=int(fields["cues"].number()) if "cues" in fields else None,
        goodness=_share(fields["goodness"]) if "goodness" in fields else None,
    )
