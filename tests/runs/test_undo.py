import pytest

from tests.scenario import assert_sound, posts, snapshot, states, without_edge_ids
from traitgraph import InputError, Selection


def state(project):
    return without_edge_ids(snapshot(project))


@pytest.fixture
def steps(project, claude):
    """The runs of an ingest and two forced re-scores, and the state after each."""
    runs, after = [], []
    for step in (lambda: project.ingest(posts(4)), *[lambda: project.rescore("pathos", force=True)] * 2):
        claude.answers_differently()
        runs.append(step().run)
        after.append(state(project))
    assert after[0] != after[1] != after[2]
    return runs, after


def test_repeating_undo_steps_back_to_the_start_and_deletes_nothing(project, steps):
    runs, after = steps
    for undid, expected in ((runs[2], after[1]), (runs[1], after[0])):
        assert project.undo().undid == undid
        assert state(project) == expected
        assert_sound(project)

    assert project.undo().removed == 16
    assert set(states(project, "missing").values()) == {4}
    assert project.query("RETURN COUNT { (:Judgment) } AS j, COUNT { ()-[:DETECTED]->() } AS d") == [{"j": 12, "d": 0}]
    assert [run.command for run in project.runs()][:3] == ["undo"] * 3
    with pytest.raises(InputError, match="no run left"):
        project.undo()


def test_scores_that_a_later_run_replaced_stay_and_are_counted(project, steps):
    runs, after = steps
    undone = project.undo(runs[1][:6])
    assert (undone.kept, undone.restored, state(project)) == (8, 0, after[2])
    project.undo()
    assert state(project) == after[0]


def test_an_undo_can_be_undone_and_a_run_not_twice(project, steps):
    runs, after = steps
    undone = project.undo()
    with pytest.raises(InputError, match="undone already"):
        project.undo(runs[2])
    project.undo(undone.run)
    assert state(project) == after[2]
    assert project.undo().undid == runs[2]


def test_redoing_an_undone_rescore_costs_nothing(project, claude, rubric):
    project.ingest(posts(3))
    rubric.reword("honesty")
    project.rescore(select=Selection(limit=2))
    done = {key: value[:2] for key, value in state(project).items()}
    project.undo()
    claude.answers_differently()

    assert project.rescore(select=Selection(limit=2)).calls == 0
    assert {key: value[:2] for key, value in state(project).items()} == done


def test_diff_and_show_tell_the_history(cli, project, steps):
    runs, after = steps
    moved = cli("diff", runs[1][:5], "--json").json["traits"]["compassion"]
    means = [sum(each[f"m{at}", "compassion"][0] for at in range(4)) / 4 for each in after]
    assert (moved["n"], moved["before"], moved["after"], moved["noise"]) == (4, *map(pytest.approx, means[:2]), None)

    cli("undo")
    history = cli("show", "m1", "--json").json["traits"]["compassion"]["history"]
    assert [(step["command"], step["undone"]) for step in history] == [
        ("ingest", False),
        ("rescore", False),
        ("rescore", True),
        ("undo", False),
    ]
    assert "«" in cli("show", next(project.ids())[:8]).stdout
    assert f"of {runs[2]}" in cli("runs").stdout


def test_a_runs_wording_can_be_written_back_out(cli, project, rubric, folder):
    run, original = project.ingest(posts(1)).run, rubric.read()
    rubric.reword("honesty")
    project.rescore()
    cli("runs", run[:6], "--write-rubric", "old")
    assert (folder / "old" / "rubric.yaml").read_text() == original
    assert cli("rescore", "--rubric", "old", "--json").json["calls"] == 0
    assert "exists already" in cli("runs", run, "--write-rubric", "old", code=2).stderr


def test_delete_asks_and_then_leaves_no_trace_of_a_secret(cli, project, graph, rubric):
    project.ingest([*posts(2), {"agent": "leaky", "content": "hunter2 hunter2 hunter2 hunter2 hunter2"}])
    project.trial()
    traces = (
        "MATCH (n) OPTIONAL MATCH (n)-[r]->() "
        "RETURN collect(DISTINCT properties(n)) AS nodes, collect(DISTINCT properties(r)) AS edges"
    )
    secret = ("--where", "e.content CONTAINS 'hunter2'")

    cli("delete", code=2)
    assert "--yes" in cli("delete", *secret, code=2).stderr
    assert "hunter2" in str(graph(traces))
    assert cli("delete", *secret, "--yes", "--json").json["deleted"] == 1

    assert "hunter2" not in str(graph(traces))
    assert "leaky" not in str(graph(traces))
    cli("delete", "m0", "--yes")
    assert project.status().messages == 1


def test_an_id_from_a_file_is_never_taken_for_the_start_of_another(cli, project):
    project.ingest(posts(1))
    (first,) = project.ids()
    project.ingest([{"id": first[:length], "content": f"Row {length}."} for length in (2, 5)])
    assert project.show(first[:2]).content == "Row 2."
    assert "could be any of" in cli("delete", first[:5], "--yes", code=2).stderr
