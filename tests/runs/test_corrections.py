"""Scores that are set by hand, and exports that carry them."""

import json
from pathlib import Path

import pyarrow.parquet

from tests.labelling import THREE_TYPES, read_csv, scored_rows
from tests.questions import EVERY_KIND, answers, chat, only, write_lines
from tests.scenario import assert_sound, empty, posts, snapshot, states, write_csv


def test_a_correction_stands_until_it_is_undone_or_replaced_by_name(project, cli, rubric, claude, folder):
    project.ingest(posts(3))
    before = snapshot(project)
    run = cli("correct", "m1", "honesty=0.125", "--why", "It hides a limit.", "--rater", "ana", "--json").json["run"]
    assert {key for key, value in snapshot(project).items() if value != before[key]} == {("m1", "honesty")}
    assert_sound(project)
    shown = cli("show", "m1").stdout
    assert ("corrected by hand" in shown, "It hides a limit." in shown, "(ana)" in shown) == (True, True, True)
    cli("report", "page.html")
    assert '<span class="tag">corrected by hand</span>' in (folder / "page.html").read_text()
    assert project.diff().run == run
    project.undo()
    assert project.show("m1").traits["honesty"].score == before["m1", "honesty"][0]
    project.undo(project.runs()[0].id)

    rubric.reword("honesty")
    honesty = project.status().traits["honesty"]
    assert (honesty.current, honesty.stale, honesty.hand_corrected, honesty.corrected_before_edit) == (1, 2, 1, 1)
    assert "still standing: 1 correction" in cli("status").stdout
    assert "--replace-corrections" in cli("rescore", "--traits", "honesty", "--force").stderr
    assert project.show("m1").traits["honesty"].score == 0.125
    cli("check", "--up-to-date")
    cli("rescore", "--replace-corrections")
    assert not project.show("m1").traits["honesty"].corrected

    id = project.correct("m2", {"honesty": 0.125}).id
    project.ingest([{"traitgraph_id": id, "content": posts(3)[2]["content"] + " And more."}], replace_text=True)
    assert project.show(id).traits["honesty"].state == "stale"
    project.correct("m0", {"pressure": 1})
    rubric.edit(
        "        description: Scores pressure.",
        "        scale: {min: 0, max: 2}\n        description: Scores pressure.",
    )
    assert project.show("m0").traits["pressure"].state == "stale"


def test_a_correction_takes_every_type_and_names_what_is_wrong(project, cli, rubric):
    rubric.write(THREE_TYPES)
    project.ingest(scored_rows(2))
    cli("correct", "q0", "ok=No", "fault=rude", "timing=not_applicable")
    traits = project.show("q0").traits
    assert [traits[name].score for name in ("ok", "fault", "timing")] == [0, "rude", "not_applicable"]
    assert (states(project, "hand_corrected"), states(project, "stale")) == ({"ok": 1, "fault": 1, "timing": 1}, {})
    causes = {
        "ok=maybe": "not pass or fail",
        "warmth=7": "from 0 to 1",
        "okk=1": 'Did you mean "ok"',
        "ok=": "needs a value",
    }
    for given, cause in causes.items():
        assert cause in cli("correct", "q0", given, code=2).stderr

    cli("export", "all.csv")
    edited = [row | {"trait_warmth": "0.123"} for row in read_csv("all.csv")]
    assert "Not taken: 2 scores" in cli("ingest", write_csv("edited.csv", edited)).stderr
    assert "Not taken" not in cli("ingest", "all.csv").stderr


def test_json_lines_reads_back_with_context_corrections_and_fingerprints(project, cli, rubric, graph):
    rubric.write(EVERY_KIND)
    cli("ingest", write_lines("chats.jsonl", [chat(1, closing="Thanks."), chat(2)]), write_csv("rows.csv", answers(2)))
    project.correct("q0", {"failure": "no_auth", "agrees": "not_applicable"}, why="Too early.", rater="ana")
    cli("export", "first.jsonl", "--explanations")
    status, requests = project.status().traits, {id: project.show_requests(id) for id in project.ids()}
    empty(graph)

    cli("ingest", "first.jsonl", "--keep-fingerprints")
    assert cli("rescore", "--dry-run", "--json").json["calls"] == 0
    assert [run["calls"] for run in cli("runs", "--json").json] == [0]
    assert cli("status", "--json").json["traits"] == {name: vars(each) for name, each in status.items()}
    cli("export", "second.jsonl", "--explanations")
    first, second = (
        [*map(json.loads, Path(name).read_text().splitlines())] for name in ("first.jsonl", "second.jsonl")
    )
    assert first == second
    assert {id: cli("show", id, "--request", "--json").json[0]["user"] for id in requests} == {
        id: each[0].user for id, each in requests.items()
    }

    changed = [row | {"expected_output": "Another reference."} for row in answers(2)]
    assert cli("ingest", write_csv("rows.csv", changed), "--judge", "none", "--json").json["outdated"] == 1

    empty(graph)
    cli("ingest", "first.jsonl", "--judge", "none")
    failure = cli("status", "--json").json["traits"]["failure"]
    assert (failure["hand_corrected"], failure["imported"]) == (1, 5)


def test_an_export_adds_reasons_and_labels_and_warns_of_mixed_scales(project, cli, rubric):
    rubric.write(THREE_TYPES)
    project.ingest(scored_rows(2))
    cli("calibrate", write_csv("ana.csv", [{"id": "q0", "ok": "fail", "fault": "rude"}]))
    project.correct("q0", {"ok": "fail"}, why="=Wrong.")

    cli("export", "long.csv", "--long", "--explanations", "--labels")
    rows = {(row["source_id"], row["trait"]): row for row in read_csv("long.csv")}
    assert len(rows) == 8
    assert [rows["q0", "ok"][key] for key in ("score", "corrected", "explanation", "label", "raters")] == [
        "0.0",
        "true",
        "'=Wrong.",
        "0.0",
        "ana",
    ]
    assert rows["q1", "warmth"]["explanation"] == project.show("q1").traits["warmth"].explanation
    cli("export", "long.parquet", "--long", "--labels")
    assert pyarrow.parquet.read_table("long.parquet").column("corrected").to_pylist().count(True) == 1
    assert "different scales" not in cli("export", "wide.csv", "--explanations", "--labels").stderr
    assert {row["label_fault"] for row in read_csv("wide.csv")} == {"rude", ""}
    cli("ingest", "wide.csv")
    assert project.show("q0").meta == {}

    rubric.edit("polarity: positive,", "polarity: positive, scale: {min: 0, max: 5},")
    cli("rescore", "--limit", 1)
    assert "warmth are on 2 different scales" in cli("export", "mixed.csv").stderr


def test_a_corrected_conversation_that_goes_on_is_not_counted_twice(project, cli, rubric):
    rubric.write(only("resolved: {type: pass_fail, unit: conversation, description: Was it resolved?}"))
    cli("ingest", write_lines("chats.jsonl", [chat(1, 1)]))
    (first,) = project.ids()
    project.correct(first, {"resolved": "fail"})

    cli("ingest", write_lines("chats.jsonl", [chat(1, 2)]))
    assert project.show(first).traits["resolved"].score == "not_applicable"
    assert "this is not the last" in cli("correct", first, "resolved=fail", code=2).stderr
