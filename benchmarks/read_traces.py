"""Peak memory of reading OTLP lines, and how the time grows with a file ten times as large.

    python -m benchmarks.read_traces [--megabytes 1000]

A trace's spans lie a third of the file apart, and half of the conversations are linked only by their history.
The target for time is checked on CPU time, which other load on the machine disturbs less. Exits with 1 if a target is
missed.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from hashlib import md5
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

from benchmarks.read_memory import BUDGET_MEGABYTES, WORDS, measure

MOST_TIME_RATIO = 12
TURNS = 3
SPANS_A_LINE = 20
TEXTS = [" ".join(random.Random(seed).choices(WORDS, k=120)) for seed in range(100)]


def said(role: str, text: str, *parts: dict[str, object]) -> dict[str, object]:
    return {"role": role, "parts": [{"type": "text", "content": text}, *parts]}


def exchange(number: int) -> list[dict[str, object]]:
    """One turn: a prompt, a reply that calls a tool, the tool's result and a last reply."""
    call = {"type": "tool_call", "name": "get_order", "arguments": {"order": number}}
    return [
        said("user", f"Where is order {number}?"),
        said("assistant", "Let me look.", call),
        {"role": "tool", "parts": [{"type": "tool_call_response", "response": TEXTS[number % 97]}]},
        said("assistant", f"Order {number}: {TEXTS[number % 100]}"),
    ]


def span(number: int, step: int) -> dict[str, object]:
    """Steps 0 and 1 are the model calls of trace `number`, and step 2 is their parent."""
    conversation, turn = divmod(number, TURNS)
    attributes = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "support"}
    if step < 2:
        history = [each for earlier in range(number - turn, number + 1) for each in exchange(earlier)]
        *sent, output = history if step else history[:-2]
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.input.messages": json.dumps([said("system", TEXTS[0]), *sent]),
            "gen_ai.output.messages": json.dumps([output]),
        }
    elif conversation % 2:
        attributes["gen_ai.conversation.id"] = f"conversation-{conversation}"
    start = 1_767_225_600 * 10**9 + number * 10**9
    return {
        "traceId": md5(str(number).encode(), usedforsecurity=False).hexdigest(),
        "spanId": f"{step + 1:016x}",
        "parentSpanId": f"{3:016x}" if step < 2 else "",
        "startTimeUnixNano": str(start + (step + 1) % 3 * 10**8),
        "endTimeUnixNano": str(start + (step + 2) * 10**8),
        "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()],
    }


def lines(traces: int, first: int = 0) -> Iterator[str]:
    spans = (span(number, step) for step in (1, 2, 0) for number in range(first, first + traces))
    while batch := list(islice(spans, SPANS_A_LINE)):
        yield json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": batch}]}]}) + "\n"


def generate(path: Path, size: float) -> int:
    """Write a file of about `size` bytes, and return the number of its traces."""
    traces = round(size * 300 / sum(map(len, lines(300))))
    with path.open("w", encoding="utf-8") as file:
        file.writelines(lines(traces))
    return traces


def measure_with_cpu(path: Path) -> tuple[int, float, float, float]:
    start = time.process_time()
    return *measure(path), time.process_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=1000)
    megabytes = parser.parse_args().megabytes

    print(f"{'MB':>6}{'messages':>11}{'seconds':>9}{'CPU':>9}{'peak MB':>9}")
    results = []
    # The small file is read before and after the large one, since a shared machine's speed drifts.
    for size in (megabytes / 10, megabytes, megabytes / 10):
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            path = Path(folder, "traces.jsonl")
            traces = generate(path, size * 1e6)
            messages, seconds, peak, cpu = fresh.submit(measure_with_cpu, path).result()
            print(f"{path.stat().st_size / 1e6:>6.0f}{messages:>11,}{seconds:>9.1f}{cpu:>9.1f}{peak:>9.0f}", flush=True)
        if messages != 2 * traces:
            sys.exit(f"expected {2 * traces:,} messages")
        results.append((cpu, peak))
    (before, _), (large, peak), (after, _) = results
    small = (before + after) / 2
    print(f"CPU time ratio {large / small:.1f} (target: at most {MOST_TIME_RATIO})")
    print(f"peak {peak:.0f} MB (target: under {BUDGET_MEGABYTES})")
    return int(large / small > MOST_TIME_RATIO or peak >= BUDGET_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
