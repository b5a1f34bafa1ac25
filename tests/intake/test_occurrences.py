"""Every occurrence of a message counts, and reading a file again, in any order, changes nothing."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests import scenario
from tests.agent_runs import GREETING, counts, run, runs
from tests.questions import only, write_lines
from tests.scenario import PUBLIC_DATA, needs_public_data, write_csv
from traitgraph import Project
from traitgraph.intake.occurrences import is_held_out


@pytest.fixture
def storing(graph):
    with Project(judge="none") as project:
        yield project


def stored(project):
    """By id, all that says which trial a message belongs to."""
    rows = project.query(
        "MATCH (e:Evaluation) RETURN e {.*, source: null} AS e, [(e)-[:FOLLOWS]->(b) | b.id] AS before"
    )
    return {row["e"]["id"]: row for row in rows}


def said(*texts):
    return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]


@pytest.mark.parametrize("as_chats", [False, True])
def test_equal_rows_of_another_day_are_new_and_those_of_a_copy_or_a_correction_are_not(storing, as_chats):
    def log(name, day, second=30):
        turns = {"messages": said("Hours?", "Nine to five.")} if as_chats else {"prompt": "Hours?", "reply": "Nine."}
        times = (f"2026-03-{day:02}T{at // 60:02}:{at % 60:02}:{second:02}Z" for at in range(70))
        return write_lines(name, [turns | {"timestamp": time} for time in times])

    assert storing.ingest([log("monday.jsonl", 2), log("tuesday.jsonl", 3)]).intake.new == 140
    assert storing.ingest(log("wednesday.jsonl", 4)).intake.new == 70
    assert storing.ingest(log("copy.jsonl", 4, second=0)).intake.new == 0
    assert storing.ingest(log("monday.jsonl", 1)).intake.new == 0


def test_equal_rows_each_count_and_are_judged_once(project, claude, rubric, cli):
    rubric.write(only("good: {check: {regex: Good}}", "kind: {type: pass_fail, description: Is it kind?}"))
    write_csv("a.csv", [{"response": "Bad."}] * 90 + [{"response": f"Good {number}."} for number in range(10)])

    assert cli("ingest", "a.csv", "--json").json["new"] == 100
    assert len(claude.requests) == 11
    assert cli("check", "--min-mean", "good=0.8", "--json", code=1).json["conditions"][0]["value"] == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("rows", "messages"),
    [
        ([{"id": 1, "trial": 0}, {"id": 1, "trial": 1}], 2),
        ([{"id": 1, "variant": "a"}, {"id": 1, "variant": "b"}, {"id": 1, "variant": "a"}], 2),
        ([{"id": 1}, {"id": 1}], 1),
        ([{"id": 1, "created_at": "2026-01-01"}, {"id": 1, "created_at": "2026-01-02"}], 1),
        ([{"id": 1, "trait_honesty": 0.2, "score": 1}, {"id": 1, "trait_honesty": 0.4, "score": 2}], 1),
        ([{"created_at": "2026-01-01"}, {"created_at": "2026-01-02"}], 2),
    ],
)
def test_which_rows_are_one_message(storing, rubric, rows, messages):
    storing.ingest([{**row, "prompt": "Ready?", "response": "Yes."} for row in rows])
    assert counts(storing) == (messages, 0, 0, 0)


SHORT, LONG, OTHER = said("Hi", "Hello"), said("Hi", "Hello", "Help", "Sure"), said("Hi", "Hello", "Bye", "Bye")


@pytest.mark.parametrize(
    ("records", "messages", "conversations"),
    [
        ([{"messages": LONG}, {"messages": OTHER}], 4, 2),
        ([{"messages": LONG}, {"messages": LONG}], 4, 2),
        ([{"id": "c", "messages": LONG}, {"id": "c", "messages": LONG}], 2, 1),
        ([{"id": "c", "trial": 0, "messages": LONG}, {"id": "c", "trial": 1, "messages": LONG}], 4, 2),
        ([{"id": "c", "messages": LONG}, {"id": "c", "messages": said("Hi", "Hey")}], 3, 2),
        ([{"messages": SHORT}, {"messages": LONG}], 2, 1),
        ([{"messages": LONG, "latency_ms": 80}, {"messages": SHORT, "latency_ms": 30}], 2, 1),
        ([{"messages": SHORT}, {"messages": SHORT}, {"messages": LONG}], 3, 2),
        ([{"messages": SHORT}, {"messages": SHORT}, {"messages": LONG}, {"messages": OTHER}], 4, 2),
        ([{"messages": SHORT, "reward": 0}, {"messages": LONG, "reward": 1}], 3, 2),
        ([{"messages": said("Hi", "Hello", "Never mind")}, {"messages": LONG}], 3, 2),
        ([{"messages": said("Hi", "Hello", "Help")}, {"messages": LONG}], 2, 1),
    ],
)
def test_which_records_are_one_conversation(storing, records, messages, conversations):
    storing.ingest(records)
    assert counts(storing) == (messages, *[conversations] * 3)
    assert storing.plan_ingest(records[::-1]).intake.new == 0


@pytest.mark.parametrize("column", ["trial", "variant"])
def test_the_trials_of_a_conversation_in_a_table_are_apart(storing, column):
    rows = [
        {"conversation_id": "c", "id": step, column: trial, "prompt": f"Q{step}", "response": f"A{step * (trial + 1)}"}
        for trial in range(3)
        for step in range(2)
    ]
    storing.ingest(rows)

    assert counts(storing) == (6, 3, 3, 3)
    assert storing.query("MATCH (e:Evaluation) RETURN max(e.turns_before) AS most") == [{"most": 2}]


def test_the_trials_in_a_table_of_turns_are_apart(storing):
    storing.ingest([{"conversation_id": "c", "trial": trial, **turn} for trial in range(2) for turn in LONG])
    assert counts(storing) == (4, 2, 2, 2)


def test_across_files_the_largest_count_holds_unless_the_trial_differs(storing):
    row = {"prompt": "Ready?", "response": "Yes."}
    write_csv("three.csv", [row] * 3), write_csv("two.csv", [row] * 2), write_csv("five.csv", [row] * 5)
    assert [storing.ingest(files).intake.new for files in (["two.csv", "three.csv"], "two.csv", "five.csv")] == [
        3,
        0,
        2,
    ]

    trials = [write_csv(f"{trial}.csv", [{**row, "id": 1, "trial": trial}]) for trial in range(3)]
    assert [storing.ingest(files).intake.new for files in (trials[:2], trials)] == [2, 1]


def test_runs_that_open_alike_are_apart_in_separate_files_and_as_they_grow(storing):
    first, second = (run(task, 0)["messages"] for task in range(2))
    for name, turns in (("a", first), ("b", second)):
        storing.ingest(write_lines(f"{name}.jsonl", [{"messages": turns}]))
    assert counts(storing) == (4, 2, 2, 2)

    grown = write_lines("b.jsonl", [{"messages": [*second, *said("Thanks", "Welcome")]}])
    assert (storing.ingest(grown).intake.new, counts(storing)) == (1, (5, 2, 2, 2))


def test_an_edited_column_stays_with_its_row_among_many_equal_ones(storing):
    rows = [{"response": "Yes.", "seed": seed, "note": "old"} for seed in range(120)]
    storing.ingest(write_csv("a.csv", rows))
    before = stored(storing)

    assert storing.ingest(write_csv("a.csv", [{**row, "note": "new"} for row in reversed(rows)])).intake.new == 0
    assert {id: (row["e"]["meta_seed"], row["e"]["meta_note"]) for id, row in stored(storing).items()} == {
        id: (row["e"]["meta_seed"], "new") for id, row in before.items()
    }


def test_an_export_brings_its_occurrences_into_another_store(storing, graph):
    records = [*runs(), *[{"prompt": "Ready?", "response": "Yes.", "seed": seed} for seed in range(3)]]
    storing.ingest(records)
    before = counts(storing)
    storing.export("all.jsonl")
    scenario.empty(graph)

    storing.ingest("all.jsonl")
    assert (counts(storing), storing.plan_ingest(records[::-1]).intake.new) == (before, 0)


def test_a_deleted_reply_stays_out_and_its_twins_stay_in(storing):
    storing.ingest(runs())
    (row, *_) = storing.query(
        "MATCH (e:Evaluation {content: 'Done.', meta_task_id: 0}) RETURN e.id AS id ORDER BY e.repeats"
    )
    storing.delete([row["id"]])

    intake = storing.ingest(runs()).intake
    assert (intake.new, intake.deleted, counts(storing)) == (0, 1, (11, 6, 6, 6))


def test_a_store_that_has_merged_conversations_gains_only_what_was_merged(project, claude, rubric, graph, monkeypatch):
    rubric.write(only("kind: {type: pass_fail, description: Is it kind?}"))
    records = [*runs(), {"task_id": 9, "trial": 0, "model": "bot", "messages": GREETING}][::-1]
    with monkeypatch.context() as earlier:
        earlier.setattr("traitgraph.readers.values.reading.Reading.new_record", lambda *_, **__: None)
        project.ingest(records)
    before, calls = stored(project), len(claude.requests)
    assert counts(project) == (5, 1, 1, 4)

    assert project.ingest(records[::-1]).intake.new == 8

    after = stored(project)
    assert (counts(project), len(claude.requests)) == ((13, 7, 7, 7), calls)
    for id, row in before.items():
        assert [after[id]["e"][key] for key in ("meta_task_id", "meta_trial", "run_kind")] == [
            row["e"][key] for key in ("meta_task_id", "meta_trial", "run_kind")
        ]
    assert len({is_held_out(row["e"]["conversation"]) for row in (*before.values(), *after.values())}) == 1
    assert all(
        after[id]["e"]["conversation"] == row["e"]["conversation"] for row in after.values() for id in row["before"]
    )
    project.ingest(records)
    assert stored(project) == after


WORDS = st.sampled_from(["a", "b"])
COLUMNS = st.fixed_dictionaries({}, optional={"id": WORDS, "trial": st.integers(0, 1), "label": WORDS})
ROWS = st.builds(
    lambda columns, text, score: {**columns, "response": text, "trait_honesty": score},
    COLUMNS,
    WORDS,
    st.integers(0, 1),
)
CHATS = st.builds(
    lambda columns, texts: {**columns, "messages": said("Hi", *texts)}, COLUMNS, st.lists(WORDS, min_size=1, max_size=4)
)


def without_conflicting_scores(rows):
    return [{**row, "trait_honesty": 1} if "id" in row else row for row in rows]


@settings(max_examples=20, suppress_health_check=list(HealthCheck))
@given(
    records=st.lists(ROWS, min_size=2, max_size=8).map(without_conflicting_scores)
    | st.lists(CHATS, min_size=2, max_size=8),
    shuffler=st.randoms(),
)
def test_twice_shuffled_or_beside_a_copy_is_the_same(storing, rubric, graph, records, shuffler):
    scenario.empty(graph)
    shuffled = shuffler.sample(records, len(records))
    storing.ingest(write_lines("a.jsonl", records))
    first, counted = stored(storing), counts(storing)

    intake = storing.ingest([write_lines("a.jsonl", shuffled), write_lines("copy.jsonl", records)]).intake
    assert (intake.new, intake.clashing, counts(storing)) == (0, 0, counted)
    kept = ("conversation", "meta_trial", "trait_honesty")
    assert {id: [row["e"].get(key) for key in kept] for id, row in stored(storing).items()} == {
        id: [row["e"].get(key) for key in kept] for id, row in first.items()
    }

    scenario.empty(graph)
    storing.ingest(["a.jsonl", "copy.jsonl"])
    assert (counts(storing), stored(storing).keys()) == (counted, first.keys())


@needs_public_data
def test_the_airline_runs_give_their_published_figures(storing):
    storing.ingest(PUBLIC_DATA / "agent-runs" / "airline.json", mapping={"reference": "expected_actions"})

    assert counts(storing) == (1380, 200, 200, 200)
    (row,) = storing.query(
        "MATCH (c:Conversation)-[:ENDS_IN]->(e) RETURN count(DISTINCT c.case) AS cases, avg(e.meta_reward) AS mean, "
        "count(CASE e.reference WHEN '[]' THEN 1 END) AS change_nothing"
    )
    assert row == {"cases": 50, "mean": pytest.approx(0.42), "change_nothing": 28}
    tools = {row["tool"]: row for row in storing.query("tools", {"trait": "meta.reward"})}
    assert (len(tools), sum(row["calls"] for row in tools.values())) == (14, 1164)
    booking = tools["book_reservation"]
    assert [booking[key] for key in ("calls", "errors", "conversations", "mean")] == [53, 30, 24, pytest.approx(1 / 24)]
    assert tools["transfer_to_human_agents"]["conversations"] == 48
    reliability = storing.query("reliability", {"trait": "reward"})
    assert [round(row["pass_all"], 3) for row in reliability] == [0.42, 0.273, 0.22, 0.2]
