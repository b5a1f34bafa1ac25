"""What replacing secrets adds to the time of reading the public agent runs."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from time import process_time

from benchmarks.lab import Result, timed
from traitgraph.readers import ReadOptions, read

RUNS = Path(__file__).resolve().parents[2] / "shared/data/agent-runs"
ROUNDS = 7


def _read(*, keep_secrets: bool) -> None:
    deque(read([RUNS / "airline.json", RUNS / "retail.json"], ReadOptions(keep_secrets=keep_secrets)), maxlen=0)


def redaction() -> Iterator[Result]:
    if not RUNS.is_dir():
        print("skipped redaction: the public data is not in ../shared/data")
        return
    # Loads the scanner, which is start-up.
    _read(keep_secrets=False)
    sides = [partial(_read, keep_secrets=False), partial(_read, keep_secrets=True)]
    # Processor time, so that other work on the machine does not count.
    rounds = [[timed(side, process_time) for side in sides] for _ in range(ROUNDS)]
    redacting, keeping = map(median, zip(*rounds, strict=True))
    figures = f"{redacting:.2f} s against {keeping:.2f} s, for 302 conversations"
    yield Result("reading with redaction, against --keep-secrets", figures, redacting / keeping, at_most=1.3)
