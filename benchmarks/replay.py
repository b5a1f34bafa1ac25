"""Seeded simulations of `replay`'s verdict, on turns that are made up and go through its own statistics.

The judge errs on a tenth of its answers. The old agent fails a failing point four times in five, and a passing one
once in ten. A fix cures half of the 30 failing points for good. Four more traits are scored, and do not change.
"""

import random
from collections.abc import Iterator

from benchmarks.lab import Result
from traitgraph.replay.verdict import result_of
from traitgraph.rubric.fingerprint import CODE_CHECKS, fingerprints
from traitgraph.rubric.model import Dimension, Rubric, Trait
from traitgraph.rubric.scales import PASS_FAIL
from traitgraph.store.properties import FINGERPRINT, SCORE, NodeScores
from traitgraph.store.replays import StoredReplay

_RUNS, _POINTS, _TRIES, _JUDGE_ERRS = 2000, 30, 3, 0.1
_NAMES = ("chosen", "b", "c", "d", "e")
_TRAITS = tuple(
    Trait(name=name, dimension="all", polarity="positive", description=name, scale=PASS_FAIL) for name in _NAMES
)
_RUBRIC = Rubric(name="simulated", dimensions=(Dimension(name="all", description="", traits=_TRAITS),))
_FINGERPRINTS = FINGERPRINT.keyed(fingerprints(_RUBRIC, CODE_CHECKS))


def replay() -> Iterator[Result]:
    placebo, fix = (list(verdicts(cured, _RUNS)) for cured in (0, _POINTS // 2))
    runs = f"{_RUNS:,} runs"
    yield Result("a placebo is called better", runs, sum(each == "better" for each, _ in placebo) / _RUNS, 0.065)
    yield Result("it fails the gate, on any trait", runs, sum(gate != "pass" for _, gate in placebo) / _RUNS, 0.065)
    yield Result("the fix is found", runs, sum(each == "better" for each, _ in fix) / _RUNS, at_least=0.8)


def verdicts(cured: int, runs: int) -> Iterator[tuple[str | None, str]]:
    """Yield each run's verdict on the chosen trait, and its gate's result."""
    draw = random.Random(cured)
    for _ in range(runs):
        found = result_of("v2", list(_turns(draw, cured)), _RUBRIC, {}, trusts_the_screen=False)
        yield found.traits["chosen"].verdict, found.result


def _turns(draw: random.Random, cured: int) -> Iterator[StoredReplay]:
    for point in range(2 * _POINTS):
        for attempt in range(_TRIES):
            for side in ("target", "control"):
                fails = 0.1 if point >= _POINTS else 0.0 if side == "target" and point < cured else 0.8
                truths = {name: draw.random() >= (fails if name == "chosen" else 0.1) for name in _NAMES}
                scores = {name: float(truth != (draw.random() < _JUDGE_ERRS)) for name, truth in truths.items()}
                yield StoredReplay(
                    id="",
                    side=side,
                    attempt=attempt,
                    message=str(point),
                    position=2,
                    picked_as="failing" if point < _POINTS else "passing",
                    picked_by="chosen",
                    traits=_NAMES,
                    asked_of=side,
                    version="",
                    content="A reply.",
                    scores=NodeScores(SCORE.keyed(scores) | _FINGERPRINTS),
                    cluster=str(point),
                )
