"""Conversations with tools: `query tools` beside a scan, and the migration that builds them beside their ingest."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.lab import Result, command, fresh_store, messages
from benchmarks.reads import beside_a_scan, one_scan
from benchmarks.scale import BUDGET_MEGABYTES, time_and_memory

_CONVERSATIONS = 20_000
_REPLIES = 5
_TOOLS = [f"tool_{number}" for number in range(14)]
_SHAPE = """RETURN COUNT { (:TgConversation) } AS conversations, COUNT { (:TgTurn) } AS turns,
  COUNT { ()-[:INCLUDES]->() } AS included, COUNT { ()-[:CALLED]->() } AS called"""
_UNDO_THE_MIGRATION = [
    "MATCH (n:TgConversation) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 1000 ROWS",
    "MATCH (n:TgTool) DELETE n",
    "MATCH ()-[r:RETURNED]->() CALL (r) { DELETE r } IN TRANSACTIONS",
    "MATCH (t:TgTurn) WHERE NOT EXISTS { (t)<--() } CALL (t) { DETACH DELETE t } IN TRANSACTIONS",
    "MATCH (t:TgTurn) CALL (t) { REMOVE t.tool, t.arguments, t.failed } IN TRANSACTIONS",
    "MATCH (e:TgEvaluation) CALL (e) { REMOVE e.case } IN TRANSACTIONS",
    "MATCH (m:TgMigration) WHERE m.number >= 4 DELETE m",
]


def conversations() -> Iterator[Result]:
    with fresh_store() as project:
        with Path("runs.jsonl").open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(run) + "\n" for run in _runs())
        ingest, _ = time_and_memory(command("ingest", "runs.jsonl", "--judge", "none"))
        assert project.status().messages == _CONVERSATIONS * _REPLIES
        yield from beside_a_scan(one_scan(project), [(["query", "tools", "--param", "trait=reward"], 3)])
        shape = project.query(_SHAPE)
        for statement in _UNDO_THE_MIGRATION:
            project.query(statement, write=True, timeout=0)
        migration, peak = time_and_memory(command("db", "migrate"))
        assert project.query(_SHAPE) == shape, "the migration makes another graph than the ingest"
    yield Result("the migration, against the ingest", f"{migration:.0f} and {ingest:.0f} s", migration / ingest, 1)
    yield Result(f"its peak memory, of {BUDGET_MEGABYTES} MB", f"{peak:.0f} MB", peak / BUDGET_MEGABYTES, 1)


def _runs() -> Iterator[dict[str, object]]:
    """Four trials of each case. Two of a run's five replies follow a call of a tool."""
    draw, texts = random.Random(0), (row["content"] for row in messages(_CONVERSATIONS * _REPLIES))
    for number in range(_CONVERSATIONS):
        turns: list[dict[str, object]] = []
        for reply in range(_REPLIES):
            turns.append({"role": "user", "content": f"Question {reply} of run {number}."})
            if reply % 2:
                call = {"id": "a", "function": {"name": draw.choice(_TOOLS), "arguments": json.dumps({"n": number})}}
                turns.append({"role": "assistant", "content": None, "tool_calls": [call]})
                turns.append({"role": "tool", "tool_call_id": "a", "content": draw.choice(["ok"] * 9 + ["Error: no"])})
            turns.append({"role": "assistant", "content": next(texts)})
        yield {"task_id": number // 4, "trial": number % 4, "reward": draw.randrange(2), "messages": turns}
