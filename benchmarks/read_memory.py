"""Peak memory and speed of reading large files.

    python -m benchmarks.read_memory [--megabytes 1000] [KIND ...]

Each file is generated in a temporary folder and read by a fresh process. Exits with 1 if a peak is over the budget.
"""

import argparse
import csv
import json
import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from multiprocessing import get_context
from pathlib import Path

from traitgraph.message import Message
from traitgraph.readers import ReadOptions, read

BUDGET_MEGABYTES = 300
KINDS = ("array.json", "rows.jsonl", "rows.csv", "conversations.jsonl", "claude-code.jsonl")
WORDS = ["the", "order", "left", "our", "café", "on", "Monday,", "and", "should", "arrive", '"soon".\n']


def records(kind: str) -> Iterator[dict[str, object]]:
    chance = random.Random(0)
    texts = [" ".join(chance.choices(WORDS, k=170)) for _ in range(1000)]
    for number in count():
        prompt, reply = f"Where is order {number}?", chance.choice(texts)
        if kind == "conversations.jsonl":
            yield {"messages": [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}] * 3}
        elif kind == "claude-code.jsonl":
            yield from transcript_lines(number, prompt, reply)
        else:
            yield {
                "id": number,
                "agent": f"agent-{number % 50}",
                "conversation_id": number // 4,
                "created_at": "2024-03-05T09:30:00Z",
                "prompt": prompt,
                "content": reply,
                "latency": number % 997,
            }


def transcript_lines(number: int, prompt: str, reply: str) -> Iterator[dict[str, object]]:
    """As in real transcripts, most of the bytes are tool output."""
    said = {
        "user": [{"type": "tool_result", "content": reply * 15}] if number % 10 else prompt,
        "assistant": [{"type": "text", "text": reply[:200]}, {"type": "tool_use", "name": "Read", "input": {}}],
    }
    for line, (role, content) in enumerate(said.items(), 2 * number):
        message = {"id": f"msg_{line}", "role": role, "content": content}
        yield {"type": role, "uuid": f"{line:036}", "parentUuid": f"{line - 1:036}", "message": message}


def generate(path: Path, size: int) -> None:
    is_array = path.name == "array.json"
    with path.open("w", encoding="utf-8", newline="") as file:
        table, written = csv.writer(file), 0
        for record in records(path.name):
            if path.suffix == ".csv":
                written += 0 if written else table.writerow(record)
                written += table.writerow(record.values())
            elif is_array:
                # All on one line, the hardest case for a reader that works by lines.
                written += file.write(("," if written else "[") + json.dumps(record))
            else:
                written += file.write(json.dumps(record) + "\n")
            if written >= size:
                break
        file.write("]" if is_array else "")


def measure(path: Path) -> tuple[int, float, float]:
    start = time.perf_counter()
    # A transcript is one conversation, and so its context would be the whole file.
    options = ReadOptions(no_context=path.name == "claude-code.jsonl")
    messages = sum(isinstance(item, Message) for item in read([path], options))
    # macOS counts bytes and Linux kibibytes.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return messages, time.perf_counter() - start, peak / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"any of {', '.join(KINDS)}")
    parser.add_argument("--megabytes", type=int, default=1000)
    arguments = parser.parse_args()
    if unknown := set(arguments.kinds) - set(KINDS):
        parser.error(f"unknown kind: {', '.join(sorted(unknown))}")

    print(f"{'file':<22}{'MB':>6}{'messages':>11}{'seconds':>9}{'peak MB':>9}")
    peaks = []
    for kind in arguments.kinds or KINDS:
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            path = Path(folder, kind)
            generate(path, arguments.megabytes * 1_000_000)
            messages, seconds, peak = fresh.submit(measure, path).result()
            print(f"{kind:<22}{path.stat().st_size / 1e6:>6.0f}{messages:>11,}{seconds:>9.1f}{peak:>9.0f}", flush=True)
            peaks.append(peak)
    return int(max(peaks) > BUDGET_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
