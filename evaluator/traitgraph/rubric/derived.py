"""Dimension values, flags and verdicts: the one formula over a message's stored scores."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Protocol

from traitgraph.hashing import digest
from traitgraph.rubric.fingerprint import Fingerprint, scale_mark
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import Rubric

# Binary fractions must not put a mean of exactly 0.5 "under 0.5".
_DECIMALS = 10
_SLACK = 10**-_DECIMALS / 2


class MessageScores(Protocol):
    """One message's scores, each with its fingerprint."""

    def number(self, trait: str) -> float | None: ...

    def fingerprint(self, trait: str) -> Fingerprint: ...


@dataclass(frozen=True, kw_only=True, slots=True)
class Derived:
    """What one rubric derives for one message. A value is `None` while an input is missing or on another scale.

    Only the traits that apply to the message count.
    """

    rubric: str
    dimensions: Mapping[str, float | None]
    flags: list[str] | None
    verdict: str | None


class Derivation:
    """Works out a rubric's derived values, given which trait and dimension names it holds in a store."""

    def __init__(self, rubric: Rubric, *, traits: frozenset[str], dimensions: frozenset[str]) -> None:
        self.rubric = rubric
        self._marks = {name: scale_mark(trait) for name, trait in rubric.numeric_traits.items() if name in traits}
        self._dimensions = dimensions
        self.blind_to_evidence = {
            name for name in traits & rubric.traits.keys() if not view_of(rubric, rubric.traits[name]).evidence
        }
        """The traits whose scores outlast a change of a message's evidence."""
        weights = {each.name: {trait.name: trait.weight for trait in each.summed_traits} for each in rubric.dimensions}
        self._weights = {name: weights.get(name, {}) for name in dimensions}
        rules = rubric.verdicts.rules if rubric.verdicts else ()
        self._rules = [(rule, dict.fromkeys(rule.mean_of, 1.0)) for rule in rules]

    @classmethod
    def of_whole(cls, rubric: Rubric) -> "Derivation":
        """Return the formula of a rubric that holds all of its names."""
        return cls(
            rubric, traits=frozenset(rubric.traits), dimensions=frozenset(each.name for each in rubric.dimensions)
        )

    @property
    def digest(self) -> str:
        """A hash of the formula, which changes when stored values would have to be computed again."""
        rubric = self.rubric
        weights = {name: [trait.dimension, trait.weight] for name, trait in rubric.traits.items()}
        verdicts = rubric.verdicts and asdict(rubric.verdicts)
        left_out = [each.name for each in rubric.dimensions if each.summed_traits != each.numeric_traits]
        return digest([self._marks, sorted(self._dimensions), weights, rubric.flag_at, verdicts, *left_out])

    def values(self, scores: MessageScores) -> Derived:
        """Return the dimensions, flags and verdict that follow from a message's scores."""
        rubric = self.rubric
        # A trait that was answered and does not apply has the goodness `None`.
        goodness = {
            name: None if (score := scores.number(name)) is None else rubric.traits[name].goodness(score)
            for name, mark in self._marks.items()
            if scores.fingerprint(name).scale_mark == mark
        }
        flags = sorted(
            [name for name, value in goodness.items() if value is not None and value <= rubric.flag_at + _SLACK]
        )
        return Derived(
            rubric=rubric.name,
            dimensions={name: _mean(goodness, weights) for name, weights in self._weights.items()},
            flags=flags if len(goodness) == len(rubric.numeric_traits) else None,
            verdict=self._verdict(goodness),
        )

    def _verdict(self, goodness: Mapping[str, float | None]) -> str | None:
        if self.rubric.verdicts is None or not all(weights.keys() <= goodness.keys() for _, weights in self._rules):
            return None
        means = ((rule, _mean(goodness, weights)) for rule, weights in self._rules)
        met = (rule.verdict for rule, mean in means if mean is not None and mean < rule.below)
        return next(met, self.rubric.verdicts.otherwise)


def _mean(goodness: Mapping[str, float | None], weights: Mapping[str, float]) -> float | None:
    if not weights.keys() <= goodness.keys():
        return None
    applying = [(value, weight) for name, weight in weights.items() if (value := goodness[name]) is not None]
    total = sum([weight for _, weight in applying])
    return round(sum([value * weight for value, weight in applying]) / total, _DECIMALS) if total else None
