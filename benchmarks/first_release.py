"""Client CPU for a message, beside that of the first release, which is taken from this clone's history."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks.lab import Result

_COMMIT = "9e2eb15"
_ROOT = Path(__file__).parents[1]
_ROUNDS = 7
# Each tree runs this with its own `benchmarks.lab`: one ingest for each line that it is sent.
_INGESTS = """
import sys, time
from benchmarks.lab import Project, canned_api, empty, fresh_store, messages, timed
rows = list(messages(1000))
with fresh_store(), canned_api(), Project(concurrency=32) as project:
    for _ in sys.stdin:
        outcomes = []
        seconds = timed(lambda: outcomes.append(project.ingest(rows)), time.process_time)
        assert outcomes[0].changed == 12 * len(rows)
        empty(project)
        print(seconds / len(rows) * 1000, flush=True)
"""


def cpu() -> Iterator[Result]:
    with ExitStack() as stack:
        old = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="traitgraph-first-")))
        tree = subprocess.run(["git", "archive", _COMMIT], cwd=_ROOT, check=True, stdout=subprocess.PIPE).stdout
        subprocess.run(["tar", "-x", "-C", old], input=tree, check=True)
        sides = [stack.enter_context(_ingesting(each)) for each in (_ROOT, old)]
        rounds = [[_once(side) for side in sides] for _ in range(1 + _ROUNDS)]
    ours, first = map(median, zip(*rounds[1:], strict=True))
    yield Result("client CPU, against the first release", f"{ours:.2f} and {first:.2f} ms a message", ours / first, 1)


def _ingesting(tree: Path) -> subprocess.Popen[str]:
    path = os.pathsep.join(str(tree / each) for each in (".", "cli", "evaluator", "graph", "migrations"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", _INGESTS], cwd=tree, env=os.environ | {"PYTHONPATH": path}, **pipes)


def _once(side: subprocess.Popen[str]) -> float:
    print(file=side.stdin, flush=True)
    return float(side.stdout.readline())
