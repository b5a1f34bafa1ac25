"""The commands that sum up a large store, each as a process of its own beside a `query` that scans the store once.

The store has imported scores, no cases or conversations, and 100 messages labelled on two traits.
"""

import csv
import random
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from benchmarks.lab import Result, command, fresh_store, medians, messages, run
from traitgraph import Project
from traitgraph.rubric.loading import load_builtin

_MESSAGES = 100_000
_ROUNDS = 3
_LABELLED = ("compassion", "manipulation")
_GATE = ["--min-mean", "ethos=0.1", "--min-mean", "compassion=0.1", "--max-flagged", "100%", "--up-to-date"]
# Makes of the same messages two agents' replies to 50,000 prompts.
_PAIR_UP = """MATCH (:TgAgent)-[wrote:WROTE]->(e:TgEvaluation)
CALL (wrote, e) {
  DELETE wrote MERGE (a:Agent:TgAgent {name: 'v' + toInteger(e.source_id) % 2}) CREATE (a)-[:WROTE]->(e)
  SET e.source_id = toString(toInteger(e.source_id) / 2)
} IN TRANSACTIONS"""


def reads() -> Iterator[Result]:
    with fresh_store() as project, Project(judge="none") as importing:
        assert importing.ingest(scored_messages(_MESSAGES)).intake.imported == 12 * _MESSAGES
        label_a_sample(project)
        scan = one_scan(project)
        commands = [(["check", *_GATE], 2), (["query", "means"], 2), (["estimate"], 3), (["report", "out.html"], 4)]
        yield from beside_a_scan(scan, commands)
        project.query(_PAIR_UP, write=True, timeout=0)
        assert project.compare("v0", "v1").pairs == _MESSAGES // 2
        yield from beside_a_scan(scan, [(["compare", "v0", "v1"], 3)])


def scored_messages(count: int) -> Iterator[dict[str, object]]:
    """Messages from half a year, with scores of two decimals on all twelve traits. Most have a flag."""
    draw, traits = random.Random(0), load_builtin("character").traits.values()
    for row in messages(count):
        shapes = {trait.name: (5, 2) if trait.polarity == "positive" else (2, 5) for trait in traits}
        written = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=180 * draw.random())
        scores = {f"trait_{name}": round(draw.betavariate(*shape), 2) for name, shape in shapes.items()}
        yield row | scores | {"created_at": written.isoformat()}


def label_a_sample(project: Project) -> None:
    """Give 100 messages random labels on two traits, so that the commands have a bias to look for."""
    sheet, draw = Path("labels.csv"), random.Random(0)
    project.sample(sheet, size=100, seed=0, traits=_LABELLED)
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        ids = [row["traitgraph_id"] for row in csv.DictReader(file)]
    with sheet.open("w", encoding="utf-8", newline="") as file:
        rows = ([id, *(round(draw.random(), 2) for _ in _LABELLED)] for id in ids)
        csv.writer(file).writerows([["traitgraph_id", *_LABELLED], *rows])
    project.calibrate(sheet)
    assert project.estimate().traits[_LABELLED[0]].labelled == 100


def one_scan(project: Project) -> str:
    """The yardstick: it reads twelve properties of each message, and groups by them."""
    grouped = ", ".join(f"e.fp_{name}" for name in project.status().traits)
    return f"MATCH (e:TgEvaluation) RETURN {grouped}, count(*)"


def beside_a_scan(scan: str, commands: Sequence[tuple[list[str], float]]) -> Iterator[Result]:
    """Each command comes with the most scans that it may take."""
    sides = [partial(run, command(*words)) for words in (["query", scan], *(words for words, _ in commands))]
    theirs, *ours = medians(sides, _ROUNDS)
    for (words, most), seconds in zip(commands, ours, strict=True):
        name = " ".join(words[:2] if words[0] == "query" else words[:1])
        yield Result(f"{name}, against a query that scans", f"{seconds:.2f} and {theirs:.2f} s", seconds / theirs, most)
