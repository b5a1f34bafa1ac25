"""Whole commands, as real processes, on stores of growing size."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.lab import Result, command, fresh_store, medians, messages, run
from benchmarks.reads import beside_a_scan, one_scan
from traitgraph import Project

BUDGET_MEGABYTES = 300
_ROUNDS = 5


def startup() -> Iterator[Result]:
    sides = command("--help"), [sys.executable, "-c", "import anthropic"]
    ours, sdk = medians([partial(run, side) for side in sides], _ROUNDS)
    yield Result("--help, against import anthropic", f"{ours:.2f} and {sdk:.2f} s", ours / sdk, at_most=0.1)


def scale() -> Iterator[Result]:
    return _ingests((10_000, 100_000), then_time_commands=True)


def million() -> Iterator[Result]:
    return _ingests((100_000, 1_000_000), then_time_commands=False)


def _ingests(sizes: Sequence[int], *, then_time_commands: bool) -> Iterator[Result]:
    """A whole ingest on the offline screen for each size, in a store of its own."""
    each_ms, peaks = [], []
    for size in sizes:
        with fresh_store() as project:
            with Path("messages.jsonl").open("w", encoding="utf-8") as file:
                file.writelines(json.dumps(row) + "\n" for row in messages(size))
            seconds, peak = time_and_memory(command("ingest", "messages.jsonl", "--judge", "offline"))
            assert project.status().messages == size
            each_ms.append(seconds / size * 1000)
            peaks.append(peak)
            if then_time_commands and size == sizes[-1]:
                yield from _nothing_to_do(project)
    named = " and ".join(f"{size:,}" for size in sizes)
    times, memory = (
        ", ".join(f"{each:.{digits}f}" for each in values) for values, digits in ((each_ms, 2), (peaks, 0))
    )
    yield Result(f"time a message at {named}", f"{times} ms", each_ms[-1] / each_ms[0], at_most=1.5)
    yield Result(f"peak memory, of {BUDGET_MEGABYTES} MB", f"{memory} MB", max(peaks) / BUDGET_MEGABYTES, at_most=1)


def time_and_memory(words: list[str]) -> tuple[float, float]:
    """A command's seconds and peak megabytes. A process stands between, as a child's peak starts at its parent's."""
    between = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", between, *words]))
    return time.perf_counter() - start, peak / (10**6 if sys.platform == "darwin" else 10**3)


def _nothing_to_do(project: Project) -> Iterator[Result]:
    scan = one_scan(project)
    yield from beside_a_scan(scan, [(["status"], 1), (["rescore"], 1)])
    ours, theirs = medians([project.status, lambda: project.query(scan)], _ROUNDS)
    yield Result("Project.status, against a scan by Project.query", f"{ours:.2f} and {theirs:.2f} s", ours / theirs, 1)
