"""The answers that a trait offers, each with the one key that gives it."""

from dataclasses import dataclass
from itertools import chain, repeat

from flask import request

from traitgraph import InputError, TraitWording

# Without b, n, o, s, v and x, which go back, open the note, unfold, skip, take a value and say not applicable.
_KEYS = "123456789acdefghijklmpqrtuwyzACDEFGHIJKLMPQRTUWYZ"
_TEN = "t"
_MOST_STEPS = 10


@dataclass(frozen=True, kw_only=True)
class OfferedAnswer:
    """One answer, with what the rubric says that it means."""

    key: str
    value: float | str
    meaning: str


def answers_to(trait: TraitWording) -> list[OfferedAnswer]:
    """Return a trait's answers: all of them, or for a fine scale its anchors and quarters."""
    meanings = dict(trait.anchors)
    values: list[float | str] = [choice for choice, _ in trait.anchors]
    keys = list(_KEYS)
    if trait.type == "pass_fail":
        values, keys = [1.0, 0.0], ["p", "f"]
    elif trait.type == "scale":
        values = [*(numbers := _numbers(trait))]
        if all(each in range(11) for each in numbers):
            keys = [_TEN if each == 10 else f"{each:.0f}" for each in numbers]
    return [
        OfferedAnswer(key=key, value=value, meaning=meanings.get(value, ""))
        for value, key in zip(values, chain(keys, repeat("")), strict=False)
    ]


def takes_any_number(trait: TraitWording) -> bool:
    """Say whether a trait has more scores than keys, so that one can also be typed."""
    return trait.type == "scale" and (trait.step is None or (trait.max - trait.min) / trait.step > _MOST_STEPS + 1e-9)


def _numbers(trait: TraitWording) -> list[float]:
    width = trait.max - trait.min
    step = trait.step or width / 4
    steps = int(width / step + 1e-9)
    places = [round(steps * quarter / 4) for quarter in range(5)] if takes_any_number(trait) else range(steps + 1)
    evenly = {round(trait.min + place * step, 10) for place in places}
    return sorted(evenly | {float(score) for score, _ in trait.anchors})


def given_answer() -> str:
    """Return the answer in a posted form: the one that was picked, else the number that was typed."""
    if given := request.form.get("label") or request.form.get("number"):
        return given
    raise InputError("choose an answer first.")
