"""Whole commands, as real processes, on stores of growing size."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from benchmarks.lab import Result, command, fresh_store, messages, run, timed
from traitgraph import Project

_BUDGET_MEGABYTES = 300
_ROUNDS = 5


def startup() -> Iterator[Result]:
    sides = command("--help"), [sys.executable, "-c", "import anthropic"]
    rounds = [[timed(lambda side=side: run(side)) for side in sides] for _ in range(1 + _ROUNDS)]
    ours, sdk = map(median, zip(*rounds[1:], strict=True))
    yield Result("--help, against import anthropic", f"{ours:.2f} and {sdk:.2f} s", ours / sdk, at_most=0.1)


def scale(sizes: Sequence[int] = (10_000, 100_000)) -> Iterator[Result]:
    each_ms, peaks = [], []
    for size in sizes:
        with fresh_store() as project:
            with Path("messages.jsonl").open("w", encoding="utf-8") as file:
                file.writelines(json.dumps(row) + "\n" for row in messages(size))
            seconds, peak = _measured(command("ingest", "messages.jsonl", "--judge", "offline"))
            assert project.status().messages == size
            each_ms.append(seconds / size * 1000)
            peaks.append(peak)
            if size == 100_000:
                yield from _nothing_to_do(project)
    named = " and ".join(f"{size:,}" for size in sizes)
    times, memory = (
        ", ".join(f"{each:.{digits}f}" for each in values) for values, digits in ((each_ms, 2), (peaks, 0))
    )
    yield Result(f"time a message at {named}", f"{times} ms", each_ms[-1] / each_ms[0], at_most=1.5)
    yield Result(f"peak memory, of {_BUDGET_MEGABYTES} MB", f"{memory} MB", max(peaks) / _BUDGET_MEGABYTES, at_most=1)


def million() -> Iterator[Result]:
    return scale((10_000, 1_000_000))


def _measured(words: list[str]) -> tuple[float, float]:
    """Through a small process in between: a child's peak memory starts at its parent's."""
    between = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", between, *words]))
    return time.perf_counter() - start, peak / (10**6 if sys.platform == "darwin" else 10**3)


def _nothing_to_do(project: Project) -> Iterator[Result]:
    grouped = ", ".join(f"e.fp_{name}" for name in project.status().traits)
    sides = {
        "scan": lambda: project.query(f"MATCH (e:TgEvaluation) RETURN {grouped}, count(*)"),
        "status": lambda: run(command("status")),
        "a rescore with nothing to do": lambda: run(command("rescore")),
        "status, in a running program": project.status,
    }
    rounds = [[timed(side) for side in sides.values()] for _ in range(1 + _ROUNDS)]
    scan, *ours = map(median, zip(*rounds[1:], strict=True))
    for name, seconds in zip(list(sides)[1:], ours, strict=True):
        yield Result(f"{name}, against one scan", f"{seconds:.2f} and {scan:.2f} s", seconds / scan, at_most=1)
