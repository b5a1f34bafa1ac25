"""Each speed target, measured beside its yardstick in one run. Exits with 1 if one is missed.

python -m benchmarks [NAME ...]
"""

import sys

from benchmarks import client, context, conversations, reads, redaction, replay, review, scale, watch, writes

USUAL = {
    "startup": scale.startup,
    "cpu": client.cpu,
    "throughput": client.throughput,
    "openai-cpu": client.openai_cpu,
    "openai-throughput": client.openai_throughput,
    "context": context.context,
    "conversations": conversations.conversations,
    "writes": writes.writes,
    "scale": scale.scale,
    "reads": reads.reads,
    "redaction": redaction.redaction,
    "review": review.review,
}
KNOWN = USUAL | {
    "million": scale.million,
    "reading": review.reading,
    "replay": replay.replay,
    "alarm": watch.alarm,
    "watch": watch.watch,
}


def main(names: list[str]) -> int:
    if not set(names) <= set(KNOWN):
        sys.exit(f"Name any of: {', '.join(KNOWN)}.")
    missed = False
    for name in names or USUAL:
        for result in KNOWN[name]():
            print(result, flush=True)
            missed |= not result.met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
