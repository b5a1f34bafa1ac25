"""Serve the fake until killed, after printing its URL and key on one line."""

import argparse
import sys
import threading
from contextlib import suppress

from tests.fake_claude import FakeClaude

parser = argparse.ArgumentParser(prog="python -m tests.fake_claude", description=__doc__)
parser.add_argument("--latency", type=float, default=0.0, metavar="S", help="seconds before each answer")
arguments = parser.parse_args()

with FakeClaude() as claude, suppress(KeyboardInterrupt):
    claude.latency = arguments.latency
    claude.batches_end_at_once = True
    claude.keeps_requests = False
    sys.stdout.write(f"{claude.url} {claude.key}\n")
    sys.stdout.flush()
    threading.Event().wait()
