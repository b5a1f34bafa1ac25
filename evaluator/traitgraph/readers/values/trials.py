"""The columns that say which case a message belongs to, and which trial of it."""

from collections.abc import Mapping

from traitgraph.message import MetaValue
from traitgraph.readers.values import storable

CASE_COLUMNS = ("case", "case_id", "task_id", "question_id")
TRIAL_COLUMNS = ("epoch", "trial")
# A larger epoch is a time.
_MOST_TRIALS = 10**6


def case_name(value: object) -> str | None:
    """Return a value as the name of a case. Data frames write the case 12 as 12.0 as soon as one row has none."""
    name = storable.name(value)
    return name.removesuffix(".0") if name and name.removesuffix(".0").isdecimal() else name


def usual_case(meta: Mapping[str, MetaValue]) -> str | None:
    """Return the case under the first of the usual names that a message's columns have."""
    for name in CASE_COLUMNS:
        if name in meta:
            return case_name(meta[name])
    return None


def trial_in(meta: Mapping[str, MetaValue]) -> str | None:
    """Return which trial a message's columns say that it is from, if they do."""
    if meta.keys().isdisjoint(TRIAL_COLUMNS):
        return None
    given = (meta[name] for name in TRIAL_COLUMNS if name in meta)
    trials = [value for value in given if isinstance(value, str) or abs(value) < _MOST_TRIALS]
    return "/".join(map(storable.as_written, trials)) or None


def epoch_in(meta: Mapping[str, MetaValue]) -> str | None:
    """Return what the first of a message's columns for the trial holds, be it a count or a time."""
    for name in TRIAL_COLUMNS:
        if name in meta:
            return storable.as_written(meta[name])
    return None
