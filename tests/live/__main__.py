"""Try the judge that the environment names on its real API, for at most a dollar, and print what held."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.live.checks import CEILING_USD, CHARACTER, LiveChecks
from traitgraph import InputError, Project
from traitgraph.scoring.forecast import obstacle
from traitgraph.store.catalog import Catalog

_PRICES = """ Give it in dollars per million tokens: TRAITGRAPH_PRICES='{"MODEL": {"input": 2, "output": 10}}'"""
_VERDICTS = {True: "held", False: "FAILED", None: "not tried"}


def say(text: str) -> None:
    print(text, flush=True)  # noqa: T201


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.live", description=__doc__)
    parser.add_argument("--wait", type=float, default=20, metavar="MINUTES", help="for the batch (default 20)")
    minutes = parser.parse_args(words).wait
    with TemporaryDirectory() as folder:
        try:
            context = Project.isolated(Path(folder), max_cost=CEILING_USD, tier="auto")._context
            judge = context.judges.today(Catalog())
            if not (judge and judge.identity.model):
                raise InputError("there is no model to call. Set ANTHROPIC_API_KEY, or see docs/judges.md for others.")
            if cause := obstacle(context, judge, CHARACTER):
                raise InputError(cause.partition(" Give it in traitgraph.toml")[0] + _PRICES * ("[prices" in cause))
        except InputError as error:
            say(f"Error: {error}\nNothing was sent.")
            return 2
        say(f"Asking {judge.identity} at {context.judges.host_of(judge.identity)}, for at most ${CEILING_USD:.2f}.")
        checks, verdicts = LiveChecks(judge, batch_seconds=minutes * 60, say=say), []
        for finding in checks.findings():
            verdicts.append(finding.held)
            say(f"{_VERDICTS[finding.held]:<10}{finding.name}{finding.detail and f': {finding.detail}'}")
    counts = ", ".join(f"{verdicts.count(held)} {word.lower()}" for held, word in _VERDICTS.items())
    say(f"{counts}. {len(checks.receipts)} calls were answered, and cost ${checks.budget.spent:.4f}.")
    return int(False in verdicts or True not in verdicts)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
