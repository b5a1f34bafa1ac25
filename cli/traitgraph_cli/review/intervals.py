"""Remembers a sample's intervals as its labels come in, so that their narrowing can be drawn."""

from collections import defaultdict
from dataclasses import dataclass

from traitgraph import TraitEstimate

_MOST_DRAWN = 6
# The other reasons name agents, which a rater must not learn.
_HARMLESS_REASONS = ("too few", "no message has", "its `")


@dataclass(frozen=True, kw_only=True)
class BlindEstimate:
    """What a rater may know of an estimate while labelling: neither the judge's figure nor an agent's name."""

    choice: str = ""
    """For a trait with choices, the commonest choice, whose share this is."""
    labelled: int
    value: float | None = None
    intervals: tuple[tuple[int, float, float], ...] = ()
    """The number of labels and the interval's ends, from the first that there was to the present one."""
    provisional: bool = False
    why_not: str | None = None


class IntervalHistory:
    """The intervals seen since the app started, by sample, trait and choice."""

    def __init__(self) -> None:
        self._seen: dict[tuple[str, str, str], dict[int, tuple[float, float]]] = defaultdict(dict)

    def add(self, sample: str, trait: str, estimate: TraitEstimate) -> BlindEstimate:
        """Take in a trait's present estimate, and return it with some of the intervals before it."""
        figures = estimate.shares or {"": estimate}
        for choice, each in figures.items():
            if each.interval:
                self._seen[sample, trait, choice][each.labelled] = each.interval
        choice = max(figures, key=lambda name: figures[name].corrected or 0)
        if figures[choice].interval is None:
            return BlindEstimate(labelled=estimate.labelled, why_not=_reason(estimate))
        past = [(n, *ends) for n, ends in sorted(self._seen[sample, trait, choice].items()) if n <= estimate.labelled]
        evenly = sorted({round(at * (len(past) - 1) / (_MOST_DRAWN - 1)) for at in range(_MOST_DRAWN)})
        return BlindEstimate(
            choice=choice,
            labelled=estimate.labelled,
            value=figures[choice].corrected,
            intervals=tuple(past[at] for at in evenly),
            provisional=estimate.provisional,
        )


def _reason(estimate: TraitEstimate) -> str:
    if estimate.why_not and estimate.why_not.startswith(_HARMLESS_REASONS):
        return estimate.why_not
    return "the labels do not cover every agent yet" if estimate.labelled else "no label yet"
