"""Dimension values, flags and verdicts: the one formula over a message's stored scores."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from traitgraph.hashing import digest
from traitgraph.rubric.fingerprint import MISSING, mark_of, scale_mark
from traitgraph.rubric.model import Rubric

# Binary fractions must not put a mean of exactly 0.5 "under 0.5".
_DECIMALS = 10
_SLACK = 10**-_DECIMALS / 2


class Derivation:
    """A rubric's derived values, given which trait and dimension names it holds in a store."""

    def __init__(self, rubric: Rubric, *, traits: frozenset[str], dimensions: frozenset[str]) -> None:
        self.rubric = rubric
        self._marks = {name: scale_mark(trait) for name, trait in rubric.traits.items() if name in traits}
        self._dimensions = dimensions
        self._inputs = [
            (rubric.traits[name], f"trait_{name}", f"fp_{name}", mark) for name, mark in self._marks.items()
        ]
        weights = {each.name: {trait.name: trait.weight for trait in each.traits} for each in rubric.dimensions}
        self._weights = {f"dim_{name}": weights.get(name, {}) for name in dimensions}
        rules = rubric.verdicts.rules if rubric.verdicts else ()
        self._rules = [(rule, dict.fromkeys(rule.mean_of, 1.0)) for rule in rules]

    @property
    def digest(self) -> str:
        """Changes when stored values would have to be computed again."""
        rubric = self.rubric
        weights = {name: [trait.dimension, trait.weight] for name, trait in rubric.traits.items()}
        verdicts = rubric.verdicts and asdict(rubric.verdicts)
        return digest([self._marks, sorted(self._dimensions), weights, rubric.flag_at, verdicts])

    def values(self, evaluation: Mapping[str, Any]) -> dict[str, object]:
        """By property name. A value is `None` while one of its inputs is missing or on another scale."""
        rubric = self.rubric
        goodness = {
            trait.name: trait.goodness(score)
            for trait, score_key, fingerprint_key, mark in self._inputs
            if (score := evaluation.get(score_key)) is not None
            and mark_of(evaluation.get(fingerprint_key) or MISSING) == mark
        }
        values: dict[str, object] = {key: _mean(goodness, weights) for key, weights in self._weights.items()}
        flags = sorted([name for name, value in goodness.items() if value <= rubric.flag_at + _SLACK])
        values[f"flags_{rubric.name}"] = flags if len(goodness) == len(rubric.traits) else None
        values[f"verdict_{rubric.name}"] = self._verdict(goodness)
        return values

    def _verdict(self, goodness: Mapping[str, float]) -> str | None:
        if self.rubric.verdicts is None:
            return None
        met: list[str] = []
        for rule, weights in self._rules:
            mean = _mean(goodness, weights)
            if mean is None:
                return None
            if mean < rule.below:
                met.append(rule.verdict)
        return met[0] if met else self.rubric.verdicts.otherwise


def derive(derivations: Sequence[Derivation], evaluation: Mapping[str, Any]) -> dict[str, object]:
    return {key: value for derivation in derivations for key, value in derivation.values(evaluation).items()}


def _mean(goodness: Mapping[str, float], weights: Mapping[str, float]) -> float | None:
    total = sum(weights.values())
    if not total or not weights.keys() <= goodness.keys():
        return None
    return round(sum([goodness[name] * weight for name, weight in weights.items()]) / total, _DECIMALS)
