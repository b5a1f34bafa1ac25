"""How far one answer is from its label."""

from traitgraph.rubric.scales import Scale, Value
from traitgraph.stats.shifts import difference

_CLOSE_ENOUGH = 0.1
"""As a share of the scale."""


def error_of(answer: Value, label: Value, scale: Scale) -> float:
    """Return the distance on the trait's scale. Where only one side says not applicable, it is the whole scale."""
    apart = difference(label, answer)
    return scale.width * (answer != label) if apart is None else abs(apart)


def agrees(answer: Value, label: Value, scale: Scale) -> bool:
    """Say whether an answer is the label, or a number within half a step or a tenth of the scale of it."""
    return error_of(answer, label, scale) <= max((scale.step or 0) / 2, _CLOSE_ENOUGH * scale.width) + 1e-9
