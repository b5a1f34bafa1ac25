"""A trait, a dimension or the whole rubric, described so that Cypher can read it from an evaluation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Literal, TypeAlias

from traitgraph.rubric.fingerprint import MISSING, Fingerprint, scale_mark
from traitgraph.rubric.model import META_PART, Dimension, Rubric, Trait, Unit
from traitgraph.selection import Selection
from traitgraph.store.properties import DIMENSION, FINGERPRINT, META, SCORE
from traitgraph.store.reading.census import Census, take_census
from traitgraph.store.selecting import cypher_filter
from traitgraph_graph.store import Store

OVERALL = "overall"
_MOST_DIGESTS = 50

Weights: TypeAlias = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True, kw_only=True)
class Measure:
    """Something that has a number on each message: a trait, a dimension, the whole rubric or a column.

    Its value is the mean of the properties in `keys`, and counts if the fingerprint in `fp` contains `mark`.
    """

    name: str
    kind: Literal["trait", "dimension", "overall", "column"]
    keys: Sequence[str]
    traits: Sequence[str]
    """The traits that a message needs scores on."""
    mark: str = ""
    """Empty for a derived value, which is absent anyway when an input is on another scale."""
    min: float = 0.0
    max: float = 1.0
    step: float = 0.25
    """How far one notch on one trait's scale moves it."""
    sign: int = 1
    """-1 where a high score is bad."""
    unit: Unit = "message"

    @property
    def better(self) -> str:
        return "higher" if self.sign > 0 else "lower"

    def goodness(self, value: float) -> float:
        """Return the value on 0..1, where 1 is always good."""
        share = (value - self.min) / (self.max - self.min)
        return share if self.sign > 0 else 1 - share

    def as_parameter(self) -> dict[str, object]:
        """Return this as the map that queries know as `$measure`."""
        worst, best = (self.min, self.max)[:: self.sign]
        return asdict(self) | {"fp": FINGERPRINT.key(self.name), "better": self.better, "worst": worst, "best": best}


def of_trait(trait: Trait) -> Measure:
    """Return the measure that is one trait's score."""
    scale = trait.scale
    return Measure(
        name=trait.name,
        kind="trait",
        keys=[SCORE.key(trait.name)],
        traits=[trait.name],
        mark=f".{scale_mark(trait)}",
        min=float(scale.min),
        max=float(scale.max),
        step=float(scale.notch),
        sign=1 if trait.polarity == "positive" else -1,
        unit=trait.unit,
    )


def of_dimension(dimension: Dimension) -> Measure:
    """Return the measure that is one dimension's value."""
    traits = [of_trait(trait) for trait in dimension.summed_traits]
    return Measure(
        name=dimension.name,
        kind="dimension",
        keys=[DIMENSION.key(dimension.name)],
        traits=[each.name for each in traits],
        step=max(each.step / (each.max - each.min) for each in traits) / len(traits),
        unit=traits[0].unit,
    )


def of_column(store: Store, name: str) -> Measure | None:
    """Return the measure that is a column's number, or `None` if no message has a number or a truth value in it."""
    (found,) = store.read("scores/column", key=META.key(name))
    if found["min"] is None:
        return None
    low, high = (0.0, 1.0) if 0 <= found["min"] <= found["max"] <= 1 else (found["min"], found["max"])
    return Measure(name=META_PART + name, kind="column", keys=[META.key(name)], traits=[], min=low, max=high)


def measures(rubric: Rubric) -> list[Measure]:
    """Return each dimension, followed by its traits. Traits with choices have no number, and are left out."""
    found = []
    for dimension in _with_numbers(rubric):
        found += [of_dimension(dimension), *map(of_trait, dimension.numeric_traits)]
    return found


def _with_numbers(rubric: Rubric) -> list[Dimension]:
    return [each for each in rubric.dimensions if each.numeric_traits]


def overall(rubric: Rubric, census: Census) -> Measure | None:
    """Return the mean of the dimensions that any message has or, where none is whole, the most scored trait."""
    dimensions = [each for each in map(of_dimension, _with_numbers(rubric)) if having(each.traits, rubric, census)]
    dimensions = [each for each in dimensions if each.unit == "message"] or dimensions
    if not dimensions:
        most = max(rubric.numeric_traits.values(), key=lambda trait: having([trait.name], rubric, census), default=None)
        return of_trait(most) if most else None
    if len(dimensions) == 1:
        return dimensions[0]
    return Measure(
        name=OVERALL,
        kind="overall",
        step=max(each.step for each in dimensions) / len(dimensions),
        keys=[key for each in dimensions for key in each.keys],
        traits=[trait for each in dimensions for trait in each.traits],
        unit=dimensions[0].unit,
    )


def weights(rubric: Rubric, census: Census) -> Weights:
    """Return what queries know as `$weights`: by measure and by part of a sample, the messages that one stands for."""
    if not census.parts:
        return {}
    whole = filter(None, [overall(rubric, census)])
    choices = (of_trait(each) for each in rubric.traits.values() if not each.scale.is_numeric)
    return {
        each.name: {part: weight for part, weight in census.in_unit(each.unit).weights(each.traits).items() if part}
        for each in (*whole, *measures(rubric), *choices)
    }


def weights_of(store: Store, rubric: Rubric, selection: Selection) -> Weights:
    """Return `weights` for a caller that has no census. None is taken where nothing was sampled."""
    is_sampled = store.read("samples/any_part", cypher_filter(store, selection))[0]["found"]
    return weights(rubric, take_census(store, rubric.traits, selection)) if is_sampled else {}


def weight_of(part: str | None, name: str, known: Weights) -> float:
    """Return how many messages one of this part stands for on a measure, as `weight_of.cypher` does."""
    return known.get(name, {}).get(part or "", 1.0)


def having(traits: Sequence[str], rubric: Rubric, census: Census) -> int:
    """Return how many messages have all these scores, on today's scales."""
    marks = {census.traits.index(name): scale_mark(rubric.traits[name]) for name in traits}
    return sum(
        messages
        for group, messages in census.groups.items()
        if all(group[at].scale_mark == mark for at, mark in marks.items())
    )


def on_scale(traits: Iterable[Trait], census: Census, *, whole: bool = False, uncorrected: bool = False) -> list[str]:
    """Return the commonest digests under which every score on these traits is on today's scale.

    A statement that finds one of them on a message need not read its fingerprints, which halves its work.
    With `whole` the message has all the scores, none outdated, and with `uncorrected` none was set by hand.
    """
    marks = {census.traits.index(trait.name): scale_mark(trait) for trait in traits}

    def will_do(stored: Fingerprint, mark: str) -> bool:
        if stored == MISSING or (whole and stored.is_outdated):
            return not whole
        return stored.scale_mark == mark and not (uncorrected and stored.is_correction)

    fitting = (each for each, held in census.digests.items() if all(will_do(held[at], marks[at]) for at in marks))
    return list(islice(fitting, _MOST_DIGESTS))


def rubric_parameters(rubric: Rubric) -> dict[str, object]:
    """Return the parameters through which a query learns of the rubric."""
    return {
        "measures": [each.as_parameter() for each in measures(rubric)],
        "of_messages": [at for at, each in enumerate(measures(rubric)) if each.unit == "message"],
        "traits": [of_trait(each).as_parameter() for each in rubric.numeric_traits.values()],
        "choices": choice_parameters(rubric.traits.values()),
        "flag_at": rubric.flag_at,
    }


def choice_parameters(traits: Iterable[Trait]) -> list[dict[str, object]]:
    """Return the list that queries know as `$choices`: those of these traits that have choices."""
    return [
        {
            "name": trait.name,
            "key": SCORE.key(trait.name),
            "fp": FINGERPRINT.key(trait.name),
            "mark": f".{scale_mark(trait)}",
            "choices": list(trait.scale.choices),
        }
        for trait in traits
        if not trait.scale.is_numeric
    ]


def described(measure: Measure) -> str:
    """Return a sentence that says how to read the measure."""
    if measure.kind == "column":
        return f"{measure.name} is a column of the input, in which true counts as 1 and false as 0."
    dimensions = ", ".join(key.removeprefix(DIMENSION.prefix) for key in measure.keys)
    name = f"{OVERALL} (the mean of {dimensions})" if measure.kind == "overall" else measure.name
    reading = "" if measure.kind == "trait" else " A negative trait lowers it."
    return f"{name} runs from {measure.min:g} to {measure.max:g}, and {measure.better} is better.{reading}"
