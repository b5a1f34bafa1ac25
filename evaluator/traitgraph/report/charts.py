"""Where things go in a chart, in percent of its width and height. The templates draw them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from traitgraph.report.contents import BarPart, Histogram, Trend
from traitgraph.stats.shifts import Shift
from traitgraph.store.reading.measures import Measure
from traitgraph.watching.trends import TraitTrend
from traitgraph.web.trend import Axis, draw_trend

# So that one message among thousands still shows.
_LOWEST_BAR = 2.5
_SHADES = (0.03, 0.08, 0.16)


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
    """Return an axis that holds these values of a measure."""
    return Axis.around(values, measure.min, measure.max)


def drawn(trend: Trend, trends: Sequence[Trend]) -> Markup:
    """Return a trend's chart. Dimensions share one axis, so that they can be compared."""
    measure = trend.distribution.measure
    alike = [each for each in trends if each is trend or each.distribution.measure.kind == measure.kind == "dimension"]
    shown = TraitTrend(
        name=measure.name,
        type="scale",
        ends=(measure.min, measure.max),
        better=measure.better,
        periods=trend.periods,
        screened=trend.distribution.screened,
    )
    return draw_trend(shown, also=[period.mean for each in alike for period in each.periods])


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
