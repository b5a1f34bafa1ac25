"""Works out all of a report's figures in one pass over the scores.

The ready-made queries give the same figures one measure at a time, which for a whole report would take fifty passes.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta
from itertools import compress
from typing import Literal

import numpy as np

from traitgraph.report.contents import AgentRating, BarPart
from traitgraph.rubric.model import Rubric
from traitgraph.stats.agreement import defined
from traitgraph.stats.grouped import Grouped, GroupMeans, Key, Name, Numbers, shrunk_means
from traitgraph.store.reading.days import Period
from traitgraph.store.reading.measures import Measure, Weights, measures, weight_of
from traitgraph.store.reading.score_pages import ScorePage

WORST = 10
_BARS = 21
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = 86_400_000


class _First:
    """The messages that sort first, of all that were offered. A tie goes to the one that was offered earlier."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._kept: list[tuple[list[float], str]] = []

    def offer(self, page: ScorePage, wanted: np.ndarray, *keys: Numbers) -> None:
        rows = np.flatnonzero(wanted)
        first = rows[np.lexsort([key[rows] for key in reversed(keys)])[: self._most]]
        self._kept += [([float(key[row]) for key in keys], page.ids[row]) for row in first]
        self._kept.sort(key=lambda each: each[0])
        del self._kept[self._most :]

    @property
    def ids(self) -> list[str]:
        return [id for _, id in self._kept]


class Figures:
    """What some messages' scores come to. It keeps the ids of `most` flagged messages, and of as many others."""

    def __init__(
        self, rubric: Rubric, overall: Measure | None, pages: Iterable[ScorePage], weights: Weights, most: int = 0
    ) -> None:
        self.measures = measures(rubric)
        self.widths = [_bar_width(each, rubric) for each in self.measures]
        self.messages = self.flagged = 0
        self.verdicts: Counter[str] = Counter()
        self.first: datetime | None = None
        self.last: datetime | None = None
        self._weights = weights
        self._flag_at = rubric.flag_at
        self._overall = overall if overall and overall not in self.measures else None
        self._columns = [*self.measures, *filter(None, [self._overall])]
        self._by_agent: Grouped[str | None] = Grouped(len(self._columns))
        self._by_day: Grouped[int] = Grouped(len(self.measures))
        self._bars: list[dict[tuple[int, bool], BarPart]] = [{} for _ in self.measures]
        self._worst = [_First(WORST) for _ in self.measures]
        self._most_flagged, self._newest = _First(most), _First(most)
        for page in pages:
            self._add(page)

    def _add(self, page: ScorePage) -> None:
        values, dated = page.values, ~np.isnan(page.times)
        self.messages += len(page.ids)
        self.verdicts.update(filter(None, page.verdicts))
        if self._overall:
            parts = [at for at, each in enumerate(self.measures) if each.keys[0] in self._overall.keys]
            values = np.column_stack([values, values[:, parts].mean(axis=1)])
        weights = np.ones(values.shape)
        for part in set(page.sample_parts) - {None}:
            rows = [each == part for each in page.sample_parts]
            weights[rows] = [weight_of(part, each.name, self._weights) for each in self._columns]
        self._by_agent.add(page.agents, page.clusters, values, weights)
        if dated.any():
            times = page.times[dated]
            clusters = list(compress(page.clusters, dated))
            days = (times // _DAY).astype(int).tolist()
            self._by_day.add(days, clusters, page.values[dated], weights[dated, : len(self.measures)])
            first, last = (_EPOCH + timedelta(milliseconds=float(each)) for each in (times.min(), times.max()))
            self.first, self.last = min(first, self.first or first), max(last, self.last or last)
        flags, lowest = np.zeros(len(page.ids)), np.ones(len(page.ids))
        for at, measure in enumerate(self.measures):
            scores = values[:, at]
            share = (scores - measure.min) / (measure.max - measure.min)
            goodness = np.round(share if measure.sign > 0 else 1 - share, 10)
            flagged = (goodness <= self._flag_at) & (measure.kind == "trait")
            flags += flagged
            lowest = np.where(flagged, np.minimum(lowest, goodness), lowest)
            self._count_bars(at, scores, flagged)
            self._worst[at].offer(page, goodness < 1, scores * measure.sign)
        self.flagged += int(np.count_nonzero(flags))
        age = np.where(dated, -page.times, np.inf)
        self._most_flagged.offer(page, flags > 0, lowest, -flags, age)
        self._newest.offer(page, flags == 0, age)

    def _count_bars(self, at: int, scores: Numbers, flagged: np.ndarray) -> None:
        # Bars are centred on steps from the minimum. The flag threshold can fall inside one, so its sides are apart.
        bars, known = np.floor((scores - self.measures[at].min) / self.widths[at] + 0.500000001), self._bars[at]
        for bar in np.unique(bars[~np.isnan(bars)]):
            for side in (True, False):
                if len(found := scores[(bars == bar) & (flagged == side)]):
                    so_far = known.get((int(bar), side))
                    known[int(bar), side] = BarPart(
                        bar=int(bar),
                        flagged=side,
                        n=len(found) + (so_far.n if so_far else 0),
                        lowest=min(float(found.min()), so_far.lowest if so_far else np.inf),
                        highest=max(float(found.max()), so_far.highest if so_far else -np.inf),
                    )

    @property
    def agents(self) -> dict[str, int]:
        """Each agent's number of messages, the busiest first."""
        named = ((name, size) for name, size in self._by_agent.sizes.items() if name is not None)
        return dict(sorted(named, key=lambda each: (-each[1], each[0])))

    def bars(self, measure: Measure) -> list[BarPart]:
        """Return the parts of a measure's histogram, from left to right and the flagged side first."""
        return sorted(self._bars[self.measures.index(measure)].values(), key=lambda part: (part.bar, not part.flagged))

    def mean(self, measure: Measure) -> tuple[float | None, float | None]:
        """Return a measure's mean and half of its 95% interval, as `query means` gives them."""
        found, everyone = self._means(self._by_agent, measure, lambda _: True)
        return (float(everyone.mean[0]), defined(everyone.margin[0])) if found else (None, None)

    def profile(self, agent: str) -> list[tuple[int, float | None]]:
        """Return an agent's count and mean on each measure."""
        return self._by_agent.means_of(agent)[: len(self.measures)]

    def ranking(self, measure: Measure, first: Literal["best", "worst"]) -> Iterable[tuple[str, AgentRating]]:
        """Yield the agents from the best or from the worst, as `query ranking` gives them."""
        names, groups = self._means(self._by_agent, measure, lambda agent: agent)
        if not names:
            return
        values, lows, highs = (each.clip(measure.min, measure.max) for each in shrunk_means(groups, measure.step))
        direction = measure.sign * (1 if first == "best" else -1)
        cautious = -lows if direction == 1 else highs
        for at in np.lexsort([np.array(names, dtype=object), np.round(-direction * values, 9), cautious.round(6)]):
            value, low, high = float(values[at]), float(lows[at]), float(highs[at])
            yield (
                names[at],
                AgentRating(n=int(groups.n[at]), mean=float(groups.mean[at]), value=value, low=low, high=high),
            )

    def trend(self, measure: Measure, most: int) -> list[Period]:
        """Return the measure's mean in each of the latest periods, as `query trend` gives them."""
        days = self._by_day.having(self._columns.index(measure))
        length = max(days, default=0) - min(days, default=0)
        unit = "day" if length <= 31 else "week" if length <= 210 else "month"
        starts, found = self._means(self._by_day, measure, lambda day: _start_of(unit, _EPOCH.date() + timedelta(day)))
        periods = [
            Period(period=start, unit=unit, n=int(n), mean=float(mean), margin=defined(margin))
            for start, n, mean, margin in zip(starts, found.n, found.mean, found.margin, strict=True)
        ]
        return sorted(periods, key=lambda each: each.period)[-most:]

    def worst_ids(self, measure: Measure) -> list[str]:
        """Return the ids of the messages that do worst on a measure, as `query worst` gives them."""
        return self._worst[self.measures.index(measure)].ids

    def ids_to_show(self, *, flagged: bool) -> list[str]:
        """Return the ids of the worst flagged messages, or of the newest that are not flagged."""
        return (self._most_flagged if flagged else self._newest).ids

    def _means(
        self, sums: Grouped[Name], measure: Measure, key_of: Callable[[Name], Key | None]
    ) -> tuple[list[Key], GroupMeans]:
        if not sums.having(column := self._columns.index(measure)):
            return [], GroupMeans(*np.zeros((4, 0)))
        return sums.means(column, key_of, step=measure.step, ends=(measure.min, measure.max))


def _start_of(unit: str, day: date) -> date:
    return day.replace(day=1) if unit == "month" else day - timedelta(days=day.weekday() if unit == "week" else 0)


def _bar_width(measure: Measure, rubric: Rubric) -> float:
    """Return one bar's width: a step of a scale that has few; else a twentieth, on which quarters fall."""
    step = rubric.traits[measure.name].scale.step if measure.kind == "trait" else None
    span = measure.max - measure.min
    return step if step and span / step < _BARS else span / (_BARS - 1)
