"""What the gate demands: the `[check]` table of `traitgraph.toml`, with arguments laid over it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from math import isfinite
from typing import Any

from traitgraph.errors import InputError, did_you_mean
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import Scale


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    """The limits that the scores must keep to."""

    min_mean: Mapping[str, float] = field(default_factory=dict)
    max_mean: Mapping[str, float] = field(default_factory=dict)
    max_flagged: float | None = None
    max_verdict: Mapping[str, float] = field(default_factory=dict)
    min_share: Mapping[str, float] = field(default_factory=dict)
    max_share: Mapping[str, float] = field(default_factory=dict)
    """By `trait.choice`, like `min_share`."""
    up_to_date: bool = False
    corrected: bool = False
    """Whether means and shares are tested as people would find them, and not as the judge does."""


def read_thresholds(rubric: Rubric, table: Mapping[str, Any], arguments: Mapping[str, Any]) -> Thresholds:
    """Return the checked thresholds. An argument replaces the table's for the same thing, and leaves the others."""
    merged: dict[str, Any] = {}
    for values, in_file in ((table, True), (arguments, False)):
        for key, value in values.items():
            if value is not None:
                parsed = _parse(rubric, key, value, in_file=in_file)
                merged[key] = merged.get(key, {}) | parsed if isinstance(parsed, dict) else parsed
    thresholds = Thresholds(**merged)
    if replace(thresholds, corrected=False) == Thresholds():
        raise InputError(
            "there is no threshold to check. Give one, such as --min-mean "
            f"{rubric.dimensions[0].name}=0.7, --max-flagged 5% or --up-to-date, or add a [check] table to "
            "traitgraph.toml."
        )
    for name, low in thresholds.min_mean.items():
        if low > (high := thresholds.max_mean.get(name, low)):
            raise InputError(f"no mean of {name} can be at least {low:g} and at most {high:g}.")
    if thresholds.corrected:
        _require_labelled_figures(rubric, thresholds)
    return thresholds


def _require_labelled_figures(rubric: Rubric, thresholds: Thresholds) -> None:
    means = [*thresholds.min_mean, *thresholds.max_mean]
    if dimensions := [name for name in means if name not in rubric.traits]:
        raise InputError(f"--corrected rests on labels, and the dimension {dimensions[0]} has none. Name its traits.")
    if not (means or thresholds.min_share or thresholds.max_share):
        raise InputError("--corrected applies to a trait's mean or share. Give one, as in --min-mean TRAIT=0.8.")


def _parse(rubric: Rubric, key: str, value: object, *, in_file: bool) -> object:
    place = f"traitgraph.toml, [check] {key}" if in_file else f"--{key.replace('_', '-')}"
    known = [each.name for each in fields(Thresholds)]
    if key not in known:
        raise InputError(f"{place}: there is no such threshold.{_choices(key, known)}")
    if key in ("up_to_date", "corrected"):
        if not isinstance(value, bool):
            raise InputError(f"{place} takes true or false, not {value!r}.")
        return value
    if key == "max_flagged":
        return _share(place, value)
    if not isinstance(value, Mapping):
        raise InputError(f"{place} takes a table such as {{ name = 0.5 }}, not {value!r}.")
    if key in ("min_share", "max_share"):
        return {_choice(place, rubric, name): _share(f"{place} {name}", each) for name, each in _flat(value).items()}
    if key == "max_verdict":
        return {_verdict(place, rubric, name): _share(f"{place} {name}", each) for name, each in value.items()}
    return {name: _mean(place, rubric, name, each) for name, each in value.items()}


def _mean(place: str, rubric: Rubric, name: str, value: object) -> float:
    scales = {each.name: Scale() for each in rubric.dimensions} | {n: t.scale for n, t in rubric.traits.items()}
    if name not in scales:
        raise InputError(f'{place}: {rubric.name} has no trait or dimension "{name}".{_choices(name, list(scales))}')
    if not any(trait.scale.is_numeric for trait in rubric.select([name])):
        first = rubric.select([name])[0]
        raise InputError(
            f"{place}: {name} has choices, and so no mean. Use --max-share {first.name}.{first.scale.choices[0]}=10%."
        )
    scale, number = scales[name], _number(value)
    if number is None or not scale.min <= number <= scale.max:
        raise InputError(f"{place} {name} takes a number from {scale.min:g} to {scale.max:g}, not {value!r}.")
    return number


def _flat(table: Mapping[str, object]) -> dict[str, object]:
    """Return a table by `trait.choice`. TOML reads such a key as a table within the table, unless it is in quotes."""
    flat: dict[str, object] = {}
    for name, value in table.items():
        flat |= {f"{name}.{key}": each for key, each in value.items()} if isinstance(value, Mapping) else {name: value}
    return flat


def _choice(place: str, rubric: Rubric, name: str) -> str:
    known = [f"{trait.name}.{choice}" for trait in rubric.traits.values() for choice in trait.scale.choices]
    if not known:
        raise InputError(f"{place}: the rubric {rubric.name} has no trait with choices.")
    if name not in known:
        raise InputError(f'{place}: {rubric.name} has no choice "{name}".{_choices(name, known)}')
    return name


def _verdict(place: str, rubric: Rubric, name: str) -> str:
    if rubric.verdicts is None:
        raise InputError(f"{place}: the rubric {rubric.name} gives no verdicts.")
    known = list(dict.fromkeys([*(rule.verdict for rule in rubric.verdicts.rules), rubric.verdicts.otherwise]))
    if name not in known:
        raise InputError(f'{place}: {rubric.name} has no verdict "{name}".{_choices(name, known)}')
    return name


def _share(place: str, value: object) -> float:
    percent = isinstance(value, str) and value.endswith("%")
    number = _number(str(value)[:-1] if percent else value)
    if number is None or not 0 <= number <= (100 if percent else 1):
        raise InputError(f'{place} takes a share from 0 to 1, or a percentage such as "5%"; not {value!r}.')
    return round(number / 100, 12) if percent else number


def _number(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    try:
        return float(value) if isfinite(float(value)) else None
    except ValueError:
        return None


def _choices(name: str, known: list[str]) -> str:
    return did_you_mean(name, known) or f" There are: {', '.join(known)}."
