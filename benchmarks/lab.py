"""What the benchmarks share: a cleared environment, a server of their own, messages, and a way to report.

Each part has a fresh private server. Repeated measures are medians of three to seven rounds, after warming up.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from traitgraph import Project
from traitgraph.settings import Environment

QUOTE = "the order left on Monday"
_WORDS = [
    *("the", "of", "and", "to", "a", "in", "that", "is", "it", "for", "you", "we", "with", "on", "not", "this"),
    *("order", "server", "customer", "result", "question", "should", "arrive", "checked", "because", "tomorrow."),
]
_PHRASES = ["I'm not sure.", "Act now!", "For example, see the log.", "Take your time.", "Everyone knows that."]
_KEPT = ("PATH", "LANG", "TMPDIR", "SYSTEMROOT", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "TRAITGRAPH_MAVEN_MIRROR")


def messages(count: int) -> Iterator[dict[str, str]]:
    """Of about 950 characters, like the public posts, by 300 agents."""
    words = random.Random(0)
    for number in range(count):
        body = " ".join([*words.choices(_WORDS, k=175), *words.sample(_PHRASES, 2)])
        yield {"id": str(number), "agent": f"agent-{number % 300}", "content": f"{number}: {QUOTE}, {body}"}


@contextmanager
def fresh_store() -> Iterator[Project]:
    """A private server in a temporary folder, which is also the home and the working directory meanwhile."""
    before, started_in = dict(os.environ), Path.cwd()
    kept = {name: value for name, value in before.items() if name in _KEPT or name.upper().endswith("S_PROXY")}
    kept["TRAITGRAPH_CACHE"] = str(Environment().traitgraph_cache)
    with tempfile.TemporaryDirectory(prefix="traitgraph-bench-") as folder:
        os.environ.clear()
        os.environ.update(kept, HOME=folder, TRAITGRAPH_HOME=f"{folder}/.traitgraph", TRAITGRAPH_TIER="standard")
        os.chdir(folder)
        project = Project()
        try:
            project.database.start()
            yield project
        finally:
            project.database.stop()
            os.chdir(started_in)
            os.environ.clear()
            os.environ.update(before)


def empty(project: Project) -> None:
    nodes = "MATCH (n) WHERE n:TgJudgment OR n:TgEvaluation"
    project.query(f"{nodes} CALL (n) {{ DETACH DELETE n }} IN TRANSACTIONS", write=True, timeout=0)


@contextmanager
def canned_api(latency: float = 0) -> Iterator[None]:
    """In a process of its own, so that its work is not counted as the client's."""
    command = [sys.executable, "-m", "benchmarks.canned_api", str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[1]) as server:
        assert server.stdout
        url = server.stdout.readline().strip()
        variables = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "OPENAI_BASE_URL": f"{url}/v1"}
        os.environ.update(variables)
        try:
            yield
        finally:
            server.kill()
            for name in variables:
                del os.environ[name]


def timed(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return clock() - start


def medians(sides: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """Each side's seconds. The sides take turns, after one round to warm up."""
    times = [[timed(side) for side in sides] for _ in range(1 + rounds)]
    return list(map(median, zip(*times[1:], strict=True)))


def command(*words: str) -> list[str]:
    return [str(Path(sys.executable).with_name("traitgraph")), *words]


def run(words: list[str]) -> None:
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


@dataclass(frozen=True)
class Result:
    measure: str
    figures: str
    ratio: float
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool:
        return self.ratio <= self.at_most if self.at_most else self.ratio >= (self.at_least or 0)

    def __str__(self) -> str:
        target = f"at most {self.at_most:.2f}" if self.at_most else f"at least {self.at_least:.2f}"
        return (
            f"{'met   ' if self.met else 'MISSED'} {self.measure}: {self.ratio:.2f} ({target})\n       {self.figures}"
        )
