"""How many posts a second the signals and the cue scanner get through together, on one core.

python benchmarks/signals.py [CSV with a content column]
"""

import csv
import sys
from pathlib import Path
from statistics import mean, median
from time import process_time

from traitgraph.rubric.loading import load_builtin
from traitgraph.signals.cues import CueScanner
from traitgraph.signals.measure import SignalReader

POSTS = Path(__file__).resolve().parents[2] / "shared/data/agent-posts/messages.csv"
TARGET = 5_000
ROUNDS = 15


def main(path: Path) -> int:
    if not path.is_file():
        sys.exit(f"There is no {path}. Name a CSV file with a content column.")
    with path.open(encoding="utf-8", newline="") as file:
        posts = [row["content"] for row in csv.DictReader(file)]
    reader, scanner = SignalReader(), CueScanner(load_builtin("character"))
    rates = []
    for _ in range(ROUNDS):
        # Processor time, so that other work on the machine does not count.
        start = process_time()
        for post in posts:
            reader.measure(post)
            scanner.scan(post)
        rates.append(len(posts) / (process_time() - start))
    print(f"{len(posts)} posts of {mean(map(len, posts)):.0f} characters on average, {ROUNDS} rounds")
    print(f"{median(rates):,.0f} posts a second (from {min(rates):,.0f} to {max(rates):,.0f}; target {TARGET:,})")
    return 0 if median(rates) >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if len(sys.argv) > 1 else POSTS))
