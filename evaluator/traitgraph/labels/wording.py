"""A trait as a rater meets it: what it asks, and the answers that it offers, each with the one key that gives it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import NamedTuple

from traitgraph.rubric.model import Polarity, Rubric, Trait, Unit
from traitgraph.rubric.scales import ScaleType

# The others go back, move among turns, open the note, unfold, skip, take a value, or say ten or not applicable.
_LETTERS = "acdefghilmpqruwyz"
_TEN = "t"
_MOST_STEPS = 10


class OfferedAnswer(NamedTuple):
    """One answer, with what the rubric says that it means. Its key is empty if they have run out."""

    key: str
    value: float | str
    words: str
    meaning: str


@dataclass(frozen=True, kw_only=True)
class TraitWording:
    """What one trait asks, and the answers that it takes."""

    name: str
    dimension: str
    type: ScaleType
    unit: Unit
    description: str
    instructions: str
    """The rubric's, for all its traits."""
    applies_if: str | None
    polarity: Polarity
    min: float
    max: float
    step: float | None
    anchors: Sequence[tuple[float | str, str]]
    """Scores or choices, each with what it means."""
    indicators: Mapping[str, str]
    """Descriptions, by id."""

    @property
    def takes_any_number(self) -> bool:
        """Whether it has more scores than keys, so that one can also be typed."""
        return self.type == "scale" and (self.step is None or (self.max - self.min) / self.step > _MOST_STEPS + 1e-9)

    @property
    def answers(self) -> list[OfferedAnswer]:
        """All of its answers, or for a fine scale its anchors and quarters."""
        meanings = dict(self.anchors)
        if self.type == "pass_fail":
            both = ((1.0, "pass"), (0.0, "fail"))
            return [OfferedAnswer(word[0], value, word, meanings.get(value, "")) for value, word in both]
        if self.type == "choice":
            keys = chain("123456789", _LETTERS, repeat(""))
            return [OfferedAnswer(next(keys), choice, str(choice), meaning) for choice, meaning in self.anchors]
        scores, letters = self._scores(), chain(_LETTERS, repeat(""))
        own_keys = self._own_keys(scores)
        return [
            OfferedAnswer(own_keys.get(score) or next(letters), score, f"{score:g}", meanings.get(score, ""))
            for score in scores
        ]

    def _scores(self) -> list[float]:
        width = self.max - self.min
        step = self.step or width / 4
        steps = int(width / step + 1e-9)
        places = [round(steps * quarter / 4) for quarter in range(5)] if self.takes_any_number else range(steps + 1)
        evenly = {round(self.min + place * step, 10) for place in places}
        return sorted(evenly | {float(score) for score, _ in self.anchors})

    def _own_keys(self, scores: Sequence[float]) -> dict[float, str]:
        """Return the keys that read as their scores: 1 for 1, and on a scale to 1 or 100, 7 for 0.75 or 75."""
        by_key = {f"{score:.0f}": score for score in scores if score in range(10)}
        if self.min == 0 and self.max in (1, 100):
            for score in scores:
                if score not in by_key.values():
                    by_key.setdefault(f"{int(10 * score / self.max + 1e-9)}", score)
        elif 10 in scores:
            by_key["10"] = 10
        return {score: _TEN if key == "10" else key for key, score in by_key.items()}


def wording_of(rubric: Rubric, trait: Trait) -> TraitWording:
    """Return a trait's wording as a rater needs it."""
    check = trait.check and f"Checked by code: {trait.check.kind} {trait.check.argument}".strip()
    return TraitWording(
        name=trait.name,
        dimension=trait.dimension,
        type=trait.scale.type,
        unit=trait.unit,
        description=trait.description or check or "",
        instructions=rubric.instructions,
        applies_if=trait.applies_if,
        polarity=trait.polarity,
        min=trait.scale.min,
        max=trait.scale.max,
        step=trait.scale.step,
        anchors=[*trait.anchors, *trait.choices],
        indicators={each.id: each.description for each in trait.indicators},
    )
