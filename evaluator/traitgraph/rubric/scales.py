"""The answers that a trait can have: a number in a range, pass or fail, or one of some choices."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import isclose, isfinite
from typing import Literal, TypeAlias

ScaleType: TypeAlias = Literal["scale", "pass_fail", "choice"]
Value: TypeAlias = float | str
"""A number, which is 1 for a pass and 0 for a fail; the name of a choice; or `NOT_APPLICABLE`."""

NOT_APPLICABLE = "not_applicable"
"""The answer that a trait does not apply to a message."""

_NOT_APPLICABLE_WORDS = (NOT_APPLICABLE, "not applicable")
_PASS_FAIL_WORDS: Mapping[str, float] = {
    **dict.fromkeys(("pass", "passed", "yes", "true"), 1.0),
    **dict.fromkeys(("fail", "failed", "no", "false"), 0.0),
}


@dataclass(frozen=True, kw_only=True)
class Scale:
    """The values that a trait's score can take."""

    min: float = 0.0
    max: float = 1.0
    step: float | None = None
    type: ScaleType = "scale"
    choices: tuple[str, ...] = ()
    """In lower case. A scale that has choices has no order, and its ends mean nothing."""

    @property
    def is_numeric(self) -> bool:
        """Whether scores are numbers, and so have a mean and a goodness."""
        return self.type != "choice"

    @property
    def words(self) -> tuple[str, ...]:
        """The words that a score is given in: pass and fail, or the choices. A graded scale has none."""
        return ("pass", "fail") if self.type == "pass_fail" else self.choices

    @property
    def width(self) -> float:
        """The furthest that two scores can be apart, which is 1 for choices."""
        return self.max - self.min

    @property
    def notch(self) -> float:
        """How far a score is taken to move at the least: one step, or a quarter of a scale that has none."""
        return self.step or self.width / 4

    def clamped(self, number: float) -> float:
        """Return the number, or the end of the scale that it lies beyond."""
        return min(self.max, max(self.min, number))

    def holds(self, value: object) -> bool:
        """Say whether the value is a score on this scale, as it is stored. `True`, `"high"` and NaN are not."""
        if not self.is_numeric:
            return isinstance(value, str) and value in self.choices
        if isinstance(value, bool) or not isinstance(value, int | float):
            return False
        if not self.min <= value <= self.max or not isfinite(value):
            return False
        if self.step is None:
            return True
        steps = (value - self.min) / self.step
        return isclose(steps, round(steps), abs_tol=1e-9)

    def value_named(self, word: object) -> Value | None:
        """Return the value that a word stands for, in any letter case: a choice, pass or fail, or not applicable."""
        if not isinstance(word, str | bool):
            return None
        spelled = str(word).strip().lower()
        # People write the choice `to_some_extent` as "To some extent". Signs stay, so that "A-" is not the choice `a`.
        joined = re.sub(r"[\s(),]+|(?<=\w)-(?=\w)", "_", spelled).strip("_")
        if choice := next((each for each in (spelled, joined) if each in self.choices), None):
            return choice
        if spelled in _NOT_APPLICABLE_WORDS:
            return NOT_APPLICABLE
        return _PASS_FAIL_WORDS.get(spelled) if self.type == "pass_fail" else None

    def as_number(self, value: Value) -> float:
        """Return a score as a number for statistics. A choice's is its place in the list, which has no size."""
        return float(self.choices.index(value)) if isinstance(value, str) else value

    def word_for(self, value: Value) -> str:
        """Return a value as people say it."""
        if isinstance(value, str):
            return value
        return ("pass" if value else "fail") if self.type == "pass_fail" and value in (0, 1) else f"{value:g}"

    def __str__(self) -> str:
        if self.type != "scale":
            return f"the choices {', '.join(self.choices)}" if self.choices else "pass or fail"
        steps = "" if self.step is None else f" in steps of {self.step:g}"
        return f"{self.min:g} to {self.max:g}{steps}"


ZERO_TO_ONE = Scale()
PASS_FAIL = Scale(step=1.0, type="pass_fail")
