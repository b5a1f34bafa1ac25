"""Where things go in a chart, in percent of its width and height. The templates draw them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor

from traitgraph.report.contents import BarPart, Histogram, Period, Trend
from traitgraph.stats.shifts import Shift
from traitgraph.store.reading.measures import Measure

# So that one message among thousands still shows.
_LOWEST_BAR = 2.5
_SHADES = (0.03, 0.08, 0.16)


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    def at(self, value: float) -> float:
        return round(min(100.0, max(0.0, 100 * (value - self.low) / (self.high - self.low))), 2)


@dataclass(frozen=True, kw_only=True)
class Bar:
    x: float
    y: float
    width: float
    height: float
    part: BarPart


def histogram_axis(distribution: Histogram) -> Axis:
    low, width = distribution.measure.min, distribution.width
    return Axis(low - width / 2, low + width * (distribution.bars - 0.5))


def bars(distribution: Histogram) -> list[Bar]:
    """Return a histogram's rectangles. Where the flag threshold falls inside a bar, its two parts are stacked."""
    heights: dict[int, float] = {}
    totals: Counter[int] = Counter()
    for part in distribution.parts:
        totals[part.bar] += part.n
    slot, tallest, found = 100 / distribution.bars, max(totals.values()), []
    for part in distribution.parts:
        height = max(_LOWEST_BAR, 100 * part.n / tallest)
        heights[part.bar] = heights.get(part.bar, 0) + height
        x, y = round((part.bar + 0.08) * slot, 2), round(100 - heights[part.bar], 2)
        found.append(Bar(x=x, y=y, width=round(0.84 * slot, 2), height=round(height, 2), part=part))
    return found


def around(values: Sequence[float], measure: Measure) -> Axis:
    """Out to tenths of the scale, and never less than a fifth of it, so that a small wobble looks small."""
    tenth = (measure.max - measure.min) / 10
    low = max(0, floor((min(values) - measure.min) / tenth - 0.25))
    high = min(10, max(low + 2, ceil((max(values) - measure.min) / tenth + 0.25)))
    return Axis(measure.min + min(low, high - 2) * tenth, measure.min + high * tenth)


@dataclass(frozen=True, kw_only=True)
class Point:
    x: float
    y: float
    top: float
    bottom: float
    period: Period


def trend_axis(trend: Trend, trends: Sequence[Trend]) -> Axis:
    """Return the axis of a trend. Dimensions share one, so that they can be compared."""
    measure = trend.distribution.measure
    alike = [each for each in trends if each is trend or each.distribution.measure.kind == measure.kind == "dimension"]
    return around([period.mean for each in alike for period in each.periods], measure)


def points(trend: Trend, axis: Axis) -> list[Point]:
    days = Axis(trend.periods[0].period.toordinal(), trend.periods[-1].period.toordinal())
    return [
        Point(
            x=days.at(each.period.toordinal()),
            y=round(100 - axis.at(each.mean), 2),
            top=round(100 - axis.at(each.mean + (each.margin or 0)), 2),
            bottom=round(100 - axis.at(each.mean - (each.margin or 0)), 2),
            period=each,
        )
        for each in trend.periods
    ]


def shade(mean: float | None, everyones: float | None, measure: Measure, n: int) -> str:
    """Return a CSS class for how far an agent's mean is from all. One average message tempers a small `n`."""
    if mean is None or everyones is None:
        return ""
    gap = (measure.goodness(mean) - measure.goodness(everyones)) * n / (n + 1)
    depth = sum(abs(gap) >= each for each in _SHADES)
    return f"{'good' if gap > 0 else 'bad'}{depth}" if depth else ""


def shift_axis(shifts: Sequence[Shift]) -> Axis:
    """Return an axis that has no change in its middle."""
    reaches = [abs(each or 0) for shift in shifts for each in (shift.shift, shift.noise, *(shift.interval or ()))]
    reach = 1.1 * max(reaches, default=0) or 1.0
    return Axis(-reach, reach)
