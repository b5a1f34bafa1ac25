"""The chart of one figure over time. Places are in percent of its width and height."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cache, partial
from math import ceil, floor
from typing import Self

from jinja2 import Template
from markupsafe import Markup

from traitgraph.watching.trends import TraitTrend
from traitgraph.web.assets import templates_of


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    def at(self, value: float) -> float:
        return round(min(100.0, max(0.0, 100 * (value - self.low) / (self.high - self.low))), 2)

    @classmethod
    def around(cls, values: Sequence[float], lowest: float, highest: float) -> Self:
        """Return an axis in tenths of a scale, and never under a fifth of it, so that a small wobble looks small."""
        tenth = (highest - lowest) / 10
        low = max(0, floor((min(values) - lowest) / tenth - 0.25))
        high = min(10, max(low + 2, ceil((max(values) - lowest) / tenth + 0.25)))
        return cls(lowest + min(low, high - 2) * tenth, lowest + high * tenth)


def day(when: date, unit: str = "day") -> str:
    """Return a date in words, or only its month. A time is taken in UTC."""
    when = when.astimezone(UTC) if isinstance(when, datetime) else when
    return f"{when:%b %Y}" if unit == "month" else f"{when.day} {when:%b %Y}"


def draw_trend(trend: TraitTrend, *, also: Sequence[float] = ()) -> Markup:
    """Return a trend as HTML: each period's mean and interval, the baseline, and marks. The axis holds `also` too."""
    values = [*(each.mean for each in trend.periods), *also, *([] if trend.baseline is None else [trend.baseline])]
    axis, unit = Axis.around(values, *trend.ends), trend.periods[0].unit
    first, last = trend.periods[0].period.toordinal(), trend.periods[-1].period.toordinal()
    days = Axis(first, last) if first < last else Axis(first - 1, last + 1)

    def figure(value: float, digits: int = 0) -> str:
        return f"{value:z.{digits + 2}f}" if trend.type == "scale" else f"{value:z.{digits}%}"

    places = {"x": lambda when: days.at(when.toordinal()), "y": lambda value: round(100 - axis.at(value), 2)}
    return Markup(
        _template().render(trend=trend, axis=axis, unit=unit, figure=figure, day=partial(day, unit=unit), **places)
    )


@cache
def _template() -> Template:
    return templates_of(__package__).get_template("trend.html")
