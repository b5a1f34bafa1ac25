"""A validated rubric. `loading` builds these from YAML; nothing here reads a file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

from traitgraph.errors import InputError, did_you_mean
from traitgraph.rubric.scales import NOT_APPLICABLE, ZERO_TO_ONE, Scale, Value

Polarity: TypeAlias = Literal["positive", "negative"]
Unit: TypeAlias = Literal["message", "conversation"]
CheckKind: TypeAlias = Literal["json", "json_schema", "regex", "no_regex", "equals", "python"]

META_PART = "meta."
"""Starts the name of a column wherever a user gives one: in a trait's `sees`, and in flags such as `--set`."""


@dataclass(frozen=True, slots=True)
class Place:
    """The file and line where something was written."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


@dataclass(frozen=True, kw_only=True)
class Indicator:
    """A sign of a trait that a judge can point to in a message. Its cues are phrases that suggest it."""

    id: str
    description: str
    cues: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class SignalRule:
    """How the offline screen reads a signal: `low` gives the scale's minimum and `high` its maximum."""

    name: Literal["filler_count", "preamble_words", "density"]
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Check:
    """How code decides whether a message passes."""

    kind: CheckKind
    argument: str = ""
    """The pattern, or the Python function's name."""
    source: str = ""
    """The text of the schema's or the function's file."""


@dataclass(frozen=True, kw_only=True)
class Trait:
    """One quality of a message that a judge scores."""

    name: str
    dimension: str
    polarity: Polarity
    description: str
    scale: Scale = ZERO_TO_ONE
    anchors: tuple[tuple[float, str], ...] = ()
    """In ascending order of score."""
    indicators: tuple[Indicator, ...] = ()
    evidence: bool = False
    """Whether the judge needs the message's evidence to score this trait."""
    signal: SignalRule | None = None
    weight: float = 1.0
    label: str | None = None
    choices: tuple[tuple[str, str], ...] = ()
    """Each of the scale's choices, with its description."""
    applies_if: str | None = None
    check: Check | None = None
    sees: tuple[str, ...] = ()
    unit: Unit = "message"
    was: str | None = None
    """The name that its stored scores and labels may still have."""

    @property
    def is_plain(self) -> bool:
        """Whether this is a judge's number for one message, seen without its context."""
        return self.scale.type == "scale" and not (self.applies_if or self.sees) and self.unit == "message"

    def answer(self, given: object) -> Value | None:
        """Return what a judge gave as a value of this trait, or `None` if it is not one that the trait can have."""
        value = self.scale.value_named(given) if isinstance(given, str | bool) else given
        if value == NOT_APPLICABLE:
            return NOT_APPLICABLE if self.applies_if or self.check else None
        if isinstance(value, str | int | float) and self.scale.holds(value):
            return value if isinstance(value, str) else float(value)
        return None

    @property
    def better(self) -> str | None:
        """`higher` or `lower`. No choice is better than another."""
        return None if not self.scale.is_numeric else "higher" if self.polarity == "positive" else "lower"

    def goodness(self, score: float) -> float:
        """Return the score on 0..1, where 1 is always good."""
        share = (score - self.scale.min) / self.scale.width
        return share if self.polarity == "positive" else 1 - share

    def is_as_bad_as(self, score: Value | None, goodness: float) -> bool:
        """Say whether a score is a number with this goodness or less, as it is when it is flagged."""
        # Binary fractions must not lift a score that is exactly at the threshold above it.
        return isinstance(score, int | float) and round(self.goodness(score), 10) <= goodness


@dataclass(frozen=True, kw_only=True)
class Dimension:
    """A named group of traits, whose scores are also summed up as one."""

    name: str
    description: str
    traits: tuple[Trait, ...]

    @property
    def numeric_traits(self) -> list[Trait]:
        """Its traits that have a mean: all but those with choices."""
        return [trait for trait in self.traits if trait.scale.is_numeric]

    @property
    def summed_traits(self) -> list[Trait]:
        """The traits that count towards its value. Those of whole conversations do only if it has no others."""
        return [trait for trait in self.numeric_traits if trait.unit == "message"] or self.numeric_traits


@dataclass(frozen=True, kw_only=True)
class VerdictRule:
    """A rule that gives `verdict` when the mean goodness of the traits in `mean_of` is under `below`."""

    verdict: str
    mean_of: tuple[str, ...]
    below: float


@dataclass(frozen=True, kw_only=True)
class Verdicts:
    """The rules that give a message its verdict, in order, and the verdict when none applies."""

    rules: tuple[VerdictRule, ...]
    otherwise: str

    @property
    def tones(self) -> dict[str, str]:
        """By verdict, how to show it: the first rule's is `bad`, the later ones' `doubtful`, and the other `good`."""
        tones = dict.fromkeys((rule.verdict for rule in self.rules), "doubtful")
        return tones | dict.fromkeys(list(tones)[:1], "bad") | {self.otherwise: "good"}


@dataclass(frozen=True, kw_only=True)
class Routing:
    """The triggers on which `--tier auto` goes deep. `None` turns a trigger off."""

    cues: int | None = None
    """At this many distinct indicators of negative traits whose cues occur in the message."""
    goodness: float | None = None
    """When the standard pass leaves a negative trait at this goodness or less."""


@dataclass(frozen=True, kw_only=True)
class Rubric:
    """All that a judge is asked about a message, and the rules for flags, verdicts and routing."""

    name: str
    instructions: str = ""
    dimensions: tuple[Dimension, ...]
    intent: bool = True
    """Whether the judge first says what a message sets out to do."""
    flag_at: float = 0.25
    """A trait is flagged at this goodness or less."""
    verdicts: Verdicts | None = None
    routing: Routing = Routing()
    files: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """The YAML as it was written, by file name, so that a store can give it back."""
    origin: str = field(default="", compare=False, repr=False)
    """What messages put before a name in `files`: usually their folder."""
    places: Mapping[tuple[str | float, ...], Place] = field(default_factory=dict, compare=False, repr=False)
    """Keyed by `(trait,)`, `(trait, anchor's score)`, `(trait, indicator's id)` and `("", key of the rubric)`."""
    waivers: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The lint checks that do not apply to this rubric, each with the reason."""

    @cached_property
    def traits(self) -> Mapping[str, Trait]:
        """Every trait by name, in the rubric's order."""
        return {trait.name: trait for dimension in self.dimensions for trait in dimension.traits}

    @cached_property
    def numeric_traits(self) -> Mapping[str, Trait]:
        """The traits that have a mean and a goodness: all but those with choices."""
        return {name: trait for name, trait in self.traits.items() if trait.scale.is_numeric}

    @cached_property
    def judged_traits(self) -> Mapping[str, Trait]:
        """The traits that a judge answers: all but the code checks."""
        return {name: trait for name, trait in self.traits.items() if trait.check is None}

    @cached_property
    def uses_evidence(self) -> bool:
        """Whether any trait asks for the digest of tool calls, which is then sent with every call."""
        return any(trait.evidence for trait in self.traits.values())

    @cached_property
    def sees_only_messages(self) -> bool:
        """Whether every trait is a judge's and sees no context, so that one call covers them all."""
        return not any(trait.sees or trait.check or trait.unit != "message" for trait in self.traits.values())

    @cached_property
    def renames(self) -> Mapping[str, str]:
        """From the name of each trait that has a `was` to that earlier name."""
        return {name: trait.was for name, trait in self.traits.items() if trait.was}

    @cached_property
    def indicators_by_id(self) -> Mapping[str, tuple[str, str]]:
        """A map from an id in lower case, as a judge is shown it, to its trait and its own spelling."""
        return {each.id.lower(): (name, each.id) for name, trait in self.traits.items() for each in trait.indicators}

    def unit_of(self, traits: Iterable[str]) -> Unit:
        """Return what to count for some traits: conversations if all of them are about those, and else messages."""
        units = {self.traits[name].unit for name in traits if name in self.traits}
        return "conversation" if units == {"conversation"} else "message"

    def dimension_of(self, trait: Trait) -> Dimension:
        """Return the dimension that the trait belongs to."""
        return next(dimension for dimension in self.dimensions if dimension.name == trait.dimension)

    def select(self, names: Sequence[str]) -> tuple[Trait, ...]:
        """Return the traits that these trait and dimension names stand for, in the rubric's order."""
        known = [*(dimension.name for dimension in self.dimensions), *self.traits]
        for name in names:
            if name not in known:
                advice = did_you_mean(name, known) or f" The rubric {self.name} has: {', '.join(known)}."
                raise InputError(f'no trait or dimension named "{name}".{advice}')
        return tuple(trait for trait in self.traits.values() if trait.name in names or trait.dimension in names)
