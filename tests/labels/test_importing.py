"""Which message and which rater a label goes to. All texts and labels are model-written."""

import json
from pathlib import Path

import pytest

from tests.scenario import PUBLIC_DATA, needs_public_data, write_csv
from traitgraph.labels.sheets import fitted

RUBRIC = """\
name: shop
traits:
  polite: {type: pass_fail, description: Is it polite?}
  resolved: {type: pass_fail, unit: conversation, description: Was it resolved?}
  timely: {type: pass_fail, applies_if: It is about a refund., description: Is it in time?}
"""


@pytest.fixture
def ingest(cli, rubric):
    rubric.write(RUBRIC)

    def ingest(rows):
        Path("messages.jsonl").write_text("\n".join(map(json.dumps, rows)))
        cli("ingest", "messages.jsonl", "--judge", "none")

    return ingest


@pytest.fixture
def labelled(graph):
    query = "MATCH (j:Judgment {purpose: 'label'})-[:OF]->(e) RETURN e.content AS text, j[$key] AS label"
    return lambda trait="polite": sorted(
        (row["text"], row["label"])
        for row in graph(query.replace("$key", f"'trait_{trait}'"))
        if row["label"] is not None
    )


def chat(id, *replies):
    turns = [turn for each in replies for turn in (("user", f"Before {each}"), ("assistant", each))]
    return {"conversation_id": id, "messages": [{"role": role, "content": text} for role, text in turns]}


@needs_public_data
@pytest.mark.parametrize(
    ("name", "labels", "kappas"),
    [
        ("task-ids.csv", 12, {"1": 1}),
        ("two-raters-one-file.csv", 24, {"rater1": 1, "rater2": 0}),
        ("label-studio.json", 3, {"1": 1}),
        ("argilla.jsonl", 6, {"u1": 0, "u2": 1}),
    ],
)
def test_tools_exports_give_the_right_labels_once(graph, cli, rubric, name, labels, kappas):
    data = PUBLIC_DATA / "label-files"
    rubric.write((data / "rubric.yaml").read_text())
    cli("ingest", data / "messages.csv", "--judge", "none")

    found = cli("calibrate", data / name, "--json").json

    assert sum(each["new"] for each in found["files"]) == labels
    assert {rater: each["kappa"] for rater, each in found["traits"]["polite"]["raters"].items()} == pytest.approx(
        kappas
    )
    assert cli("calibrate", data / name, "--json").json["run"] is None


def test_a_row_whose_id_names_another_text_goes_by_its_text_or_is_rejected(cli, ingest, labelled):
    texts = [("a", "One."), ("b", "Two."), ("c", "Yes."), ("d", "Yes."), ("e", "Five.")]
    ingest([{"id": at, "prompt": prompt, "response": text} for at, (prompt, text) in enumerate(texts)])
    rows = [(0, "", "Two."), (1, "", "Yes."), (4, "", "Six."), (2, "d", "Yes."), (4, "", ""), (2, "", "Yes.")]
    sheet = write_csv("ana.csv", [{"id": id, "prompt": p, "response": text, "polite": 1} for id, p, text in rows])

    problems = " ".join(cli("calibrate", sheet, code=3).stderr.split())

    assert labelled() == [("Two.", 1), ("Yes.", 1)]
    for cause in (
        "matched by the text (2)",
        "line 3: its id does not fit, and its text could be any of 2",
        'line 4: "4" names a message with another text',
        "line 6: it has no text",
        "line 7: its id does not fit",
    ):
        assert cause in problems


def test_what_a_sheet_or_a_redaction_does_to_a_text_leaves_it_the_same(cli, ingest, labelled):
    long, key = " ".join(f"word{at}" for at in range(6000)), "sk-ant-api03-" + "aB3xK9mQ7zR2" * 7
    shown = {
        "Two\nlines,  café.": "Two\r\nlines, cafe\u0301. ",
        "=1+1\x07": "'=1+1\ufffd",
        long: fitted(long),
        f"Use {key} now.": f"Use {key} now.",
        "0.50": "0.5",
        "Well done 🎉": "Well done ??",
    }
    ingest([{"id": f"m{at}", "content": text} for at, text in enumerate(shown)])
    rows = [{"id": f"m{at}", "content": text, "polite": 1} for at, text in enumerate(shown.values())]

    assert "by the text" not in cli("calibrate", write_csv("ana.csv", rows)).stderr

    assert (len(labelled()), key in str(labelled())) == (len(shown), False)


def test_each_row_labels_one_occurrence_of_equal_messages(cli, ingest, graph, labelled):
    ingest([{"id": "m", "content": "Hello.", "trial": at} for at in range(3)])
    assert graph("MATCH (e:Evaluation) RETURN count(e) AS n") == [{"n": 3}]

    cli("calibrate", write_csv("ana.csv", [{"id": "m", "polite": 1}]))
    assert labelled() == [("Hello.", 1)]
    cli("calibrate", write_csv("ana.csv", [{"id": "m", "polite": 1}, {"id": "m", "polite": 0}]))
    again = cli("calibrate", "ana.csv", "--json").json

    assert (labelled(), again["messages"], again["run"]) == ([("Hello.", 0), ("Hello.", 1)], 2, None)


def test_a_conversations_label_goes_on_its_last_message(cli, ingest, labelled):
    ingest([chat(id, f"{id} starts.", f"{id} ends.") for id in "abc"])
    rows = [("a", "", 1), ("b", "b starts.", 0), ("c", "Bot: c starts. User: Hm. Bot: c ends.", "")]
    sheet = [{"conversation_id": id, "text": text, "resolved": 1, "polite": polite} for id, text, polite in rows]

    problems = cli("calibrate", write_csv("ana.csv", sheet), code=3).stderr

    assert labelled("resolved") == [("a ends.", 1), ("b ends.", 1), ("c ends.", 1)]
    assert (labelled(), "(for polite)" in " ".join(problems.split())) == ([("b starts.", 0)], True)


def test_the_cells_that_a_sheet_comes_with_are_no_labels(cli, ingest, graph):
    ingest([chat("a", "Start.", "End.")])
    ids = {row["text"]: row["id"] for row in graph("MATCH (e:Evaluation) RETURN e.id AS id, e.content AS text")}
    rows = [{"id": ids["Start."], "resolved": "not_applicable"}, {"id": ids["End."], "resolved": "pass"}]

    assert "ana: 1 label on 1 message, 1 new" in cli("calibrate", write_csv("ana.csv", rows)).stdout

    cli("calibrate", write_csv("ana.csv", [rows[0] | {"resolved": "fail"}]))
    graph("MATCH (j:Judgment {trait_resolved: 0}) REMOVE j.trait_resolved")
    assert cli("calibrate", "--json").json["traits"]["resolved"]["labelled"] == 1


def test_a_name_is_one_rater_in_any_letter_case(cli, project, ingest, graph, labelled):
    ingest([{"id": f"m{at}", "content": f"Reply {at}."} for at in range(3)])
    project.review("Ana").label(project.show("m0").id, "polite", "fail")
    project.review("ANA").label(project.show("m1").id, "polite", "fail")

    own = cli("calibrate", write_csv("ana.csv", [{"id": "m1", "polite": 1}]))
    cli("calibrate", write_csv("team.csv", [{"id": "m2", "annotator": "aNa", "polite": 1}]))

    assert 'replaces labels that the rater "Ana" gave elsewhere (1)' in " ".join(own.stderr.split())
    assert (project.calibrate().raters, project.calibrate().messages) == (["Ana"], 3)
    assert [(each.rater, each.label) for each in project.show("m1").traits["polite"].labels] == [("Ana", 1)]
    cli("calibrate", "--forget", "ana")
    assert labelled() == []


def test_two_people_who_agree_on_everything_stay_two_raters(project, ingest):
    ingest([{"id": "m", "content": "Hello."}])
    files = [Path(name) / "labels.csv" for name in ("ana", "bo")]
    for file in files:
        file.parent.mkdir()
        write_csv(file, [{"id": "m", "polite": 1}])

    assert [project.calibrate(files).raters for _ in range(2)] == [["labels", "bo/labels"]] * 2


def test_each_raters_rows_are_a_sample_of_their_own_and_their_rates_are_shown(graph, cli, ingest):
    ingest([{"id": at, "content": f"Reply {at}.", "trait_polite": at % 2, "trait_timely": 1} for at in range(8)])
    rows = [{"id": at, "who": "ana", "polite": at % 2, "timely": "" if at else "not_applicable"} for at in range(8)]
    rows += [{"id": at, "who": "bo", "polite": 1, "timely": ""} for at in range(4)]

    printed = cli("calibrate", write_csv("team.csv", rows), "--map", "rater=who", "--random").stdout

    for words in (
        "ana: 9 labels on 8 messages from a random sample",
        "bo: 4 labels on 4 messages from a random sample",
        "ana: 50% pass (judge 50%) on 8 messages; kappa 1.00",
        "bo: 100% pass (judge 50%) on 4 messages; kappa 0.00",
        "timely: judge pass, label not applicable",
    ):
        assert words in printed
