"""`Project.scores`: rows for a data frame."""

import pyarrow
import pytest

from tests.agent_runs import run
from tests.questions import only, write_lines
from traitgraph import InputError, Project, Selection

TOPIC = "topic: {type: choice, description: What?, choices: {bills: a, other: b}}"


def test_every_row_has_every_column_in_one_type(graph, rubric):
    rubric.write(only("done: {check: {regex: Done}}", "same: {check: {equals: reference}}", TOPIC))
    rows = [
        {"id": "a", "content": "Done.", "agent": "v1", "plan": 1, "price": 2, "trait_topic": "bills"},
        {"id": "b", "content": "No.", "reference": "No.", "plan": "paid", "price": 2.5},
    ]
    with Project(judge="offline") as project:
        project.ingest(rows)
        found = sorted(project.scores(), key=lambda row: row["source_id"])
        assert [row["source_id"] for row in project.scores("done", select=Selection(agent="v1"))] == ["a"]
        with pytest.raises(InputError, match='Did you mean "done"'):
            project.scores("dnoe")
        with pytest.raises(InputError, match="no mean"):
            project.scores("topic", unit="conversation")
        rubric.edit("{check: {regex: Done}}", "{polarity: positive, description: Done?}")
        project.ingest([{"content": "Later.", "trait_done": 0.5}])
        with pytest.raises(InputError, match="different scales"):
            project.scores()

    columns = pyarrow.Table.from_pylist(found).drop_columns(["id", "agent"]).to_pydict()
    assert columns == {name: [None, None] for name in ("conversation", "case", "created_at", "prompt")} | {
        "source_id": ["a", "b"],
        "content": ["Done.", "No."],
        "meta_plan": ["1", "paid"],
        "meta_price": [2.0, 2.5],
        "meta_reference": [None, "No."],
        "trait_done": [1.0, 0.0],
        "trait_same": [None, 1.0],
        "trait_topic": ["bills", None],
        "not_applicable": ["same", ""],
    }


def test_a_conversation_is_one_row_with_the_mean_of_its_replies(graph, rubric, claude):
    rubric.write(
        only("done: {check: {regex: Done}}", "ends: {type: pass_fail, unit: conversation, description: Done?}")
    )
    claude.score_with = lambda seen, trait: "fail" if "did not work" in str(seen.body["messages"]) else "pass"
    with Project() as project:
        project.ingest(write_lines("runs.jsonl", [run(0, 0, passes=True), run(1, 0, passes=False)]))
        replies, found = project.scores(), project.scores(unit="conversation")

    assert sorted((row["case"], row["meta_reward"], row["trait_ends"]) for row in found) == [("0", 1, 1), ("1", 0, 0)]
    for row in found:
        own = [each["trait_done"] for each in replies if each["case"] == row["case"]]
        assert (row["messages"], row["trait_done"]) == (len(own), sum(own) / len(own))
        assert len(own) > 1
