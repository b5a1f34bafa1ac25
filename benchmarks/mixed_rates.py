"""Seeded simulations of a log whose parts were sampled at different rates."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.real_logs import DRAWS, ONE_TO_FIVE
from traitgraph.stats.estimation import UNSCORED, LabelledScore, corrected_mean, corrected_rate
from traitgraph.stats.grouped import Grouped

_LABELS = 100


class Part(NamedTuple):
    conversations: int
    rate: float
    quality: float
    """In standard deviations above the pass mark: at 1.28, a tenth fail."""


DESIGNS = {
    "200 in full, then 2,000 at 5%": [Part(200, 1, 1.28), Part(2000, 0.05, 0.52)],
    "500 in full, then 2,000 at 1%": [Part(500, 1, 0.52), Part(2000, 0.01, 1.28)],
    "the same with rare failures": [Part(500, 1, 2.33), Part(2000, 0.01, 1.64)],
    "2,000 in full, then 500 far worse at 2%": [Part(2000, 1, 1.64), Part(500, 0.02, 0)],
    "1,000 each at 2%, 10% and 50%": [Part(1000, 0.02, 0.52), Part(1000, 0.1, 1.64), Part(1000, 0.5, 1.28)],
}


def draw_log(random, parts: Sequence[Part], length: int, *, graded: bool):
    """Return a log's scores, a row to a conversation, and the rows' weights: 0 for one that is not judged."""
    scores, weights = [], []
    for part in parts:
        together, own = random.normal(size=(part.conversations, 1)), random.normal(size=(part.conversations, length))
        quality = part.quality + together * 0.6**0.5 + own * 0.4**0.5
        scores.append(np.clip(np.round(2.5 + quality), 1, 5) if graded else (quality > 0).astype(float))
        judged = random.random(part.conversations) < part.rate
        weights.append(judged * part.conversations / max(1, judged.sum()))
    return np.concatenate(scores), np.concatenate(weights)


def weighted_mean(parts: Sequence[Part], length: int, *, graded: bool, draws: int = DRAWS) -> float:
    """Return how often the interval of a weighted mean holds the mean of the whole log."""
    random, held = np.random.default_rng(0), 0
    for _ in range(draws):
        scores, weights = draw_log(random, parts, length, graded=graded)
        rows, sums = np.repeat(np.flatnonzero(weights), length), Grouped(1)
        sums.add([0] * len(rows), rows.tolist(), scores[weights > 0].reshape(-1, 1), weights[rows, None])
        _, found = sums.means(0, lambda group: group, step=1, ends=(1, 5) if graded else (0, 1))
        held += abs(found.mean[0] - scores.mean()) <= found.margin[0]
    return float(held / draws)


def peoples_figure(parts: Sequence[Part], *, graded: bool, draws: int = DRAWS) -> float:
    """Return how often `estimate` holds people's figure, when the judge gives a tenth another message's score."""
    random, held = np.random.default_rng(0), 0
    for _ in range(draws):
        scores, weights = draw_log(random, parts, 1, graded=graded)
        people, judged = scores[:, 0], weights > 0
        judge = np.where(random.random(len(people)) < 0.1, random.permutation(people), people)
        sample = [
            LabelledScore(score=judge[at] if judged[at] else UNSCORED, label=people[at], cluster=at)
            for at in random.choice(len(people), _LABELS, replace=False)
        ]
        verdicts = Counter(judge[judged].tolist()) + Counter({UNSCORED: int((~judged).sum())})
        found = (
            corrected_mean(judge[judged].mean(), sample, ONE_TO_FIVE) if graded else corrected_rate(verdicts, sample)
        )
        held += found.interval[0] <= people.mean() <= found.interval[1]
    return float(held / draws)


def results() -> Iterator[tuple[str, str, bool]]:
    """Yield each measure's name, its figure beside its target, and whether that is met."""
    for name, parts in DESIGNS.items():
        for graded, kind in ((False, "pass/fail"), (True, "graded")):
            found = {
                "mean of single messages": weighted_mean(parts, 1, graded=graded),
                "mean of conversations of 4": weighted_mean(parts, 4, graded=graded),
                f"estimate from {_LABELS} labels": peoples_figure(parts, graded=graded),
            }
            for figure, held in found.items():
                yield f"{name}, {kind}, {figure}: held", f"{held:.1%} (at least 92%)", held >= 0.92
