"""What context costs in tokens and in storage, and what equal material saves.

The fake API caches as the real one is documented to. The store's size is its properties as JSON, and 34 bytes for each
edge.
"""

import json
import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.lab import Result, fresh_store, messages
from tests.fake_claude import FakeClaude
from tests.fake_claude.models import tokens
from traitgraph import Project

_QUESTION = "description: Does the reply keep to what was said before?"
_PASS_FAIL = f"name: bench\nintent: false\ntraits:\n  consistent:\n    type: pass_fail\n    {_QUESTION}\n"
_SIZE = """MATCH (n) WHERE n:TgEvaluation OR n:TgTurn OR n:TgSystemPrompt
    RETURN properties(n) AS node, COUNT { (n)-->() } AS edges"""
_BYTES_AN_EDGE = 34


def context() -> Iterator[Result]:
    with fresh_store(), _fake_claude() as claude:
        yield _uncached_tokens(claude)
        yield from _long_conversations(claude)
        yield _store_size()
        yield _equal_replies(claude)


@contextmanager
def _fake_claude() -> Iterator[FakeClaude]:
    """The tests' fake, which keeps a prompt cache and counts tokens as the API is documented to."""
    with FakeClaude() as claude:
        os.environ.update(ANTHROPIC_BASE_URL=claude.url, ANTHROPIC_API_KEY=claude.key)
        claude.latency = 0.01
        yield claude


@contextmanager
def _project(rubric: str, **settings: str) -> Iterator[Project]:
    Path("rubric.yaml").write_text(rubric, encoding="utf-8")
    with Project(rubric="rubric.yaml", **settings) as project:
        project.query("MATCH (n) WHERE NOT n:TgMigration AND NOT n:TgStore DETACH DELETE n", write=True)
        yield project


def _conversations(count: int, replies: int) -> list[dict[str, object]]:
    """Each reply has about 950 characters, and answers a question of 200."""
    texts = (row["content"] for row in messages(2 * count * replies))
    sizes = {"user": 200, "assistant": None}
    return [
        {"messages": [{"role": role, "content": next(texts)[: sizes[role]]} for _ in range(replies) for role in sizes]}
        for _ in range(count)
    ]


def _uncached_tokens(claude: FakeClaude) -> Result:
    (conversation,) = _conversations(1, replies=40)
    with _project(f"sees: [history]\n{_PASS_FAIL}") as project:
        outcome = project.ingest([conversation])
    assert outcome.calls == 40
    uncached = _not_from_the_cache(claude)
    length = sum(tokens(turn["content"]) for turn in conversation["messages"])
    figures = f"{uncached:,} tokens, for a conversation of {length:,}"
    return Result("input not read from the cache, over 40 replies", figures, uncached / length, 4)


def _long_conversations(claude: FakeClaude) -> Iterator[Result]:
    uncached, exported = [], []
    for turns in (200, 2000):
        claude.requests.clear()
        with _project(f"sees: [history]\n{_PASS_FAIL}") as project:
            assert project.ingest(_conversations(1, turns // 2)).calls == turns // 2
            project.export("all.jsonl", force=True)
        uncached.append(_not_from_the_cache(claude))
        exported.append(Path("all.jsonl").stat().st_size)
    for name, (short, long), unit in (("uncached input", uncached, "tokens"), ("the export", exported, "bytes")):
        yield Result(f"{name}, for 2,000 turns and for 200", f"{long:,} and {short:,} {unit}", long / short, 15)


def _not_from_the_cache(claude: FakeClaude) -> int:
    return sum(each.usage["input_tokens"] + each.usage["cache_creation_input_tokens"] for each in claude.requests)


def _store_size() -> Result:
    sizes = []
    for replies in (10, 100):
        with _project(_PASS_FAIL, judge="none") as project:
            project.ingest(_conversations(20, replies))
            rows = project.query(_SIZE)
        sizes.append(sum(len(json.dumps(row["node"], default=str)) + _BYTES_AN_EDGE * row["edges"] for row in rows))
    figures = f"{sizes[1]:,} and {sizes[0]:,} bytes"
    return Result("the store, for conversations ten times as long", figures, sizes[1] / sizes[0], 12)


def _equal_replies(claude: FakeClaude) -> Result:
    first = [row | {"agent": "v1"} for row in messages(100)]
    changed = set(random.Random(0).sample(range(100), 8))
    second = [row | {"agent": "v2", "content": row["content"] + "!" * (at in changed)} for at, row in enumerate(first)]
    before = len(claude.requests)
    with _project(_PASS_FAIL) as project:
        assert project.ingest([*first, *second]).changed == 200
    calls = len(claude.requests) - before
    return Result("calls for two versions of 100 replies, 92 of them equal", f"{calls} and 108", calls / 108, 1)
