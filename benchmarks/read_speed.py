"""CPU time of reading OTLP lines and JSON Lines rows, as a multiple of the time that `json.loads` takes on them.

    python -m benchmarks.read_speed [--megabytes 20] [--rounds 3]

For OTLP, `json.loads` is run on the lines and on the messages inside them, which are strings of JSON. Secrets are kept,
as `benchmarks.redaction` measures the search for them. Each figure is the least of the rounds, since other load on the
machine can only add to it. Exits with 1 if a target is missed.
"""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import read_memory, read_traces
from traitgraph.readers import ReadOptions, read


def parse_rows(path: Path) -> None:
    with path.open(encoding="utf-8") as file:
        for line in file:
            json.loads(line)


def parse_traces(path: Path) -> None:
    with path.open(encoding="utf-8") as file:
        for line in file:
            for span in json.loads(line)["resourceSpans"][0]["scopeSpans"][0]["spans"]:
                for attribute in span["attributes"]:
                    if attribute["key"].endswith(".messages"):
                        json.loads(attribute["value"]["stringValue"])


def read_all(path: Path) -> None:
    for _ in read([path], ReadOptions(keep_secrets=True)):
        pass


def cpu_seconds(work: Callable[[Path], None], path: Path) -> float:
    start = time.process_time()
    work(path)
    return time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    print(f"{'file':<14}{'json.loads':>11}{'reading':>9}{'ratio':>7}{'target':>8}")
    is_missed = False
    for name, generate, parse, target in (
        ("traces.jsonl", read_traces.generate, parse_traces, 6),
        ("rows.jsonl", read_memory.generate, parse_rows, 4),
    ):
        with tempfile.TemporaryDirectory() as folder:
            generate(path := Path(folder, name), arguments.megabytes * 1_000_000)
            rounds = [(cpu_seconds(parse, path), cpu_seconds(read_all, path)) for _ in range(arguments.rounds)]
        parsing, reading = map(min, zip(*rounds, strict=True))
        print(f"{name:<14}{parsing:>11.2f}{reading:>9.2f}{reading / parsing:>7.1f}{target:>8}", flush=True)
        is_missed |= reading / parsing > target
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main())
