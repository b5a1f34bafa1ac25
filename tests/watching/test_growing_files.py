"""`watch` on files that grow and are rotated: each pass reads what is new, and all end as one ingest would."""

import json
import random
from pathlib import Path

import pytest

from tests.questions import only
from tests.readers.traces.spans import agent, chat, ferry, otlp, said
from tests.scenario import empty
from traitgraph.watching import growing_files

STORED = """MATCH (e:Evaluation) RETURN e.id AS id, e.conversation AS conversation, e.ctx_all_tools AS context,
    e.followed AS followed, e.trait_says_ten AS score, [(a)-[:WROTE]->(e) | a.name] AS agent,
    [(e)-[:FOLLOWS]->(before) | before.id] AS follows, [(c)-[:HAS]->(e) | c.key] AS whole ORDER BY id"""


@pytest.fixture
def watched(project, rubric):
    rubric.write(only("says_ten: {check: {regex: ten}}"))
    return project


def append(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    with Path(name).open("a") as file:
        file.write(text)


def without_history(trace, session, text):
    """The provider keeps the history, so a request holds only the user's latest words."""
    return [
        chat(trace, 2, [said("user", f"Question {trace}?")], said("assistant", text), parent=1),
        agent(trace, 1, "desk", {"gen_ai.conversation.id": session}, end=3),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_however_a_log_is_cut_and_rotated_the_store_is_that_of_one_ingest(watched, graph, seed):
    spans = [
        *ferry(1, "s1"),
        *without_history(3, "s2", "At ten."),
        *ferry(4, timetable="Noon"),
        *without_history(6, "s2", "No."),
    ]
    log, draw, read = otlp(*spans), random.Random(seed), 0
    # Any place will do, in mid-line too, but a span's parent comes within one more pass.
    ends = [log.index(json.dumps(spans[at])) + draw.randrange(-50, 200) for at in (draw.randint(1, 3), 6, 8, 11, 14)]
    for number, (start, end) in enumerate(zip([0, *ends], [*ends, len(log)], strict=True)):
        head, line_end, rest = log[start:end].partition("\n")
        append("logs/otlp.jsonl", head + line_end)
        if number and line_end and draw.random() < 0.6:
            Path("logs/otlp.jsonl").rename(
                draw.choice([f"logs/otlp-2026-01-0{number}T10-00-00.000.jsonl", f"logs/otlp.jsonl.{number}"])
            )
        append("logs/otlp.jsonl", rest)
        found = watched.watch("logs" if seed % 2 else "logs/otlp.jsonl")
        assert found.intake.rejected == 0
        read += found.intake.read
    in_passes = watched.query(STORED)
    empty(graph)
    append("whole.jsonl", log)
    watched.ingest("whole.jsonl")
    assert (in_passes, read) == (watched.query(STORED), 8)


def test_a_pass_parses_none_of_what_was_read_before(watched):
    append("otlp.jsonl", otlp(*(span for first in range(1, 20, 2) for span in ferry(first))))
    watched.watch("otlp.jsonl")
    with Path("otlp.jsonl").open("r+b") as file:
        file.seek(10_000)
        file.write(b"not JSON\n")
    append("otlp.jsonl", otlp(*ferry(21)) + "neither is this\n")
    found = watched.watch("./otlp.jsonl").intake
    assert (found.read, found.rejected, found.rejections[0].where[:18]) == (3, 1, "line 7 after byte ")


def test_a_trace_whose_parent_is_in_another_service_waits_for_one_pass(watched):
    append("otlp.jsonl", otlp(chat(1, 2, [said("user", "When?")], said("assistant", "At ten."), parent=9)))
    passes = [watched.watch("otlp.jsonl").intake for _ in range(3)]
    assert [(each.read, each.waiting_traces) for each in passes] == [(0, 1), (1, 0), (0, 0)]


@pytest.mark.parametrize(("ids", "read_again"), [(True, 0), (False, 3)])
def test_equal_rows_in_later_passes_all_count(watched, ids, read_again):
    for start in (0, 3):
        rows = ({"response": "At ten.", **({"id": number} if ids else {})} for number in range(start, start + 3))
        append("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        found = watched.watch("rows.jsonl").intake
    assert (watched.status().messages, found.known, watched.watch("rows.jsonl").intake.read) == (6, read_again, 0)


def test_a_rotation_in_mid_pass_loses_nothing(watched, monkeypatch):
    append("otlp.jsonl", otlp(*ferry(1)))
    watched.watch("otlp.jsonl")
    append("otlp.jsonl", otlp(*ferry(3)))
    parts = growing_files.GrowingFiles.parts

    def rotated_first(self):
        if not Path("otlp.jsonl.1").exists():
            Path("otlp.jsonl").rename("otlp.jsonl.1")
            append("otlp.jsonl", otlp(*ferry(5)))
        return parts(self)

    monkeypatch.setattr(growing_files.GrowingFiles, "parts", rotated_first)
    assert watched.watch("otlp.jsonl").intake.new == 6
