"""`watch`: seeded simulations of its alarm, which call its statistics directly, and the time of a pass.

Twenty conversations come in an hour on average, four times as many at noon as at night. Each has one to six replies,
which fail together more often than by chance. A detector gets the share of them that failed.
"""

import random
from collections.abc import Iterator
from itertools import count
from math import pi, sin
from pathlib import Path
from statistics import median

from benchmarks import read_traces
from benchmarks.lab import Result, command, empty, fresh_store, run, timed
from traitgraph.stats.detector import FULL, ChangeDetector, cause_of
from traitgraph.stats.paired import ClusteredPairs
from traitgraph.watching.counting import ANCHORS

_STREAMS = 200
_HOUR, _DAY = 3600, 24 * 3600
_RATES = (0.02, 0.05, 0.1, 0.2, 0.3)
# Five traits, and the share of empty replies.
_DETECTORS = 6
_FLIPS = 0.03
"""How often the judge gives another verdict than the true one, before it changes."""
_RUBRIC = "name: bench\ntraits:\n  names_order:\n    check: {regex: 'Order'}\n"


def alarm() -> Iterator[Result]:
    streams = f"{_STREAMS} streams"
    for name, shares in (("five traits", ()), ("five traits, of which one is a choice", (0.8, 0.15, 0.05))):
        share = sum(has_false_alarm(seed, shares=shares) for seed in range(_STREAMS)) / _STREAMS
        yield Result(f"any false alarm in 30 days, on {name}", streams, share, 0.05)
    for name, whole in (("a trait of conversations", True), ("a trait of replies", False)):
        hours = median(hours_to_alarm(seed, whole=whole) for seed in range(_STREAMS))
        yield Result(f"median hours to see 10% failures become 20%, on {name}", streams, hours, 24)
    for cause in ("judge", "agent"):
        right = sum(_blamed(seed, cause) == cause for seed in range(_STREAMS)) / _STREAMS
        yield Result(f"blame is right, when the {cause} has changed", streams, right, at_least=0.9)


def _times(draw: random.Random) -> Iterator[float]:
    at = 0.0
    while True:
        at += draw.expovariate(20 * (1 + 0.6 * sin(2 * pi * at / _DAY)) / _HOUR)
        yield at


def _failures(draw: random.Random, rate: float, replies: int) -> float:
    """Return the share of a conversation's replies that fail. In half of all conversations they share one fate."""
    if draw.random() < 0.5:
        return float(draw.random() < rate)
    return sum(draw.random() < rate for _ in range(replies)) / replies


def has_false_alarm(seed: int, *, days: int = 30, shares: tuple[float, ...] = ()) -> bool:
    """Say whether a steady stream, watched from its first conversation, raises any alarm."""
    rates = _RATES[bool(shares) :]
    draw, number = random.Random(seed), len(rates) + 2 * len(shares) + 1
    detectors = [ChangeDetector() for _ in range(number - 1)]
    for at in _times(draw):
        if at > days * _DAY:
            break
        replies, made = draw.randint(1, 6), draw.choices(range(len(shares)), shares) if shares else []
        values = [_failures(draw, rate, replies) for rate in rates]
        values += [float(([choice] == made) == rises) for choice in range(len(shares)) for rises in (True, False)]
        if any(detector.add(value, at, number) for detector, value in zip(detectors, values, strict=True)):
            return True
    return False


def hours_to_alarm(seed: int, *, whole: bool = True) -> float:
    """Return the hours from a change, after a full baseline, to the hourly pass that raises the alarm."""
    draw, detector, changed = random.Random(seed), ChangeDetector(), 0.0
    for number, at in enumerate(_times(draw)):
        changed = at if number <= FULL else changed
        value = _failures(draw, 0.1 if number < FULL else 0.2, 1 if whole else draw.randint(1, 6))
        if detector.add(value, at, _DETECTORS) or at - changed > 30 * _DAY:
            break
    return (at // _HOUR + 1) - changed / _HOUR


def _blamed(seed: int, cause: str) -> str | None:
    """Return the cause that is found when the judge's figure goes from 10% to 20% for this one."""
    draw, detector = random.Random(seed), ChangeDetector()

    def true_rate(judged: float) -> float:
        return (judged - _FLIPS) / (1 - 2 * _FLIPS)

    def verdict(fails: bool, *, is_harsher: bool) -> float:
        return float(fails != (draw.random() < _FLIPS) or (is_harsher and draw.random() < 1 / 9))

    anchors: list[tuple[bool, float]] = []
    for number, at in enumerate(_times(draw)):
        fails = draw.random() < true_rate(0.2 if cause == "agent" and number >= FULL else 0.1)
        anchors += [(fails, score := verdict(fails, is_harsher=cause == "judge" and number >= FULL))] * (
            number < ANCHORS
        )
        if rise := detector.add(score, at, _DETECTORS):
            pairs = ClusteredPairs()
            for fails, score in anchors:
                pairs.add_one(verdict(fails, is_harsher=cause == "judge") - score)
            return cause_of(rise.recent - rise.baseline, pairs)
    return None


def watch(megabytes: int = 1000) -> Iterator[Result]:
    """Time a pass over 1,000 new spans as a whole process, on an empty store and after a gigabyte of old ones."""
    words, rounds = command("watch", "otlp.jsonl", "--rubric", "rubric.yaml"), 3
    traces = count(0, 333)

    def a_pass() -> float:
        with Path("otlp.jsonl").open("a", encoding="utf-8") as file:
            file.writelines(read_traces.lines(333, first=next(traces)))
        return timed(lambda: run(words))

    with fresh_store() as project:
        Path("rubric.yaml").write_text(_RUBRIC, encoding="utf-8")
        fresh = []
        for _ in range(2 + rounds):
            fresh.append(a_pass())
            Path("otlp.jsonl").unlink()
            project.query("MATCH (n) WHERE n:TgWatch OR n:TgTurn OR n:TgConversation DETACH DELETE n", write=True)
            empty(project)
        with Path("otlp.jsonl").open("w", encoding="utf-8") as file:
            while file.tell() < megabytes * 10**6:
                file.writelines(read_traces.lines(333, first=next(traces)))
        run(words)
        later, first = median(a_pass() for _ in range(rounds)), median(fresh[-rounds:])
        stored = project.status().messages
    yield Result(
        f"a pass after {megabytes:,} MB, against one on an empty store",
        f"{later:.1f} and {first:.1f} s; {stored:,} messages",
        later / first,
        2,
    )
