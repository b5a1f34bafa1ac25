from pathlib import Path

import pytest

from tests.scenario import PUBLIC_DATA, needs_public_data, posts, snapshot, states, write_csv

EXPERTS = {
    "validating_emotions": [0.25, 0.39, 0.58],
    "encouraging_elaboration": [0.69, 0.62, 0.73],
    "demonstrating_understanding": [0.47, 0.37, 0.43],
    "advice_giving": [0.70, 0.54, 0.69],
    "self_oriented": [0.79, 0.70, 0.52],
    "dismissing_emotions": [0.35, 0.49, 0.51],
}


def labels(path, values):
    """Model-labelled: made up for the test."""
    Path(path).parent.mkdir(exist_ok=True)
    return write_csv(path, [{"id": f"m{at}", "compassion": value} for at, value in enumerate(values)])


def number_of(seen):
    return int(seen.message.split("number ")[1].split()[0])


def judge_gives(claude, values):
    claude.score_with = lambda seen, trait: values[number_of(seen)] if trait == "compassion" else None


@needs_public_data
@pytest.mark.slow
def test_the_experts_kappas_are_those_published_before_any_score_and_after(graph, claude, rubric, cli):
    traits = "".join(
        f"      {name}: {{polarity: positive, description: Rates it., anchors: {{1: Not at all., 5: Very much.}}}}\n"
        for name in EXPERTS
    )
    rubric.write(
        "name: empathy\nscale: {min: 1, max: 5, step: 1}\n"
        f"dimensions:\n  empathy:\n    description: The supporter.\n    traits:\n{traits}"
    )
    data = PUBLIC_DATA / "human-labels"
    cli("ingest", data / "empathy-conversations.csv", "--map", "content=full_conversation", "--judge", "none")

    found = cli("calibrate", *sorted(data.glob("*expert*")), "--json").json["traits"]

    assert {name: [round(pair["kappa"], 2) for pair in found[name]["ceiling"]["pairs"]] for name in found} == EXPERTS
    assert {(each["n"], each["kappa"], each["mean_error"]) for each in found.values()} == {(0, None, None)}
    cli("rescore")
    printed = cli("calibrate", *sorted(data.glob("*expert*")), data / "empathy-ratings-crowd.csv").stdout
    assert "empathy-ratings-crowd: 300 labels on 50 messages, 300 new." in printed
    assert max(map(len, printed.splitlines())) <= 80
    assert printed.count("\ndemonstrating_understanding ") == 3


def test_the_judge_is_compared_with_the_labels_which_replace_nothing(project, claude, cli):
    judge_gives(claude, [0.2, 0.4, 1.0])
    project.ingest(posts(3))
    cli("ingest", write_csv("more.csv", posts(1, start=3)), "--judge", "none")
    before = snapshot(project)

    found = cli("calibrate", labels("alice.csv", [0.1, 0.4, 0.5, 1.0]), "--json").json

    figures = found["traits"]["compassion"]
    assert [figures[key] for key in ("n", "labelled", "spearman", "mean_error", "bias", "kappa")] == pytest.approx(
        [3, 4, 1, 0.2, 0.2, 1 - 0.26 / (1.62 - 2 * 1.6 / 3)]
    )
    worst = found["disagreements"][0]
    assert (worst["score"], worst["labels"], "made-up" in worst["explanation"]) == (1, {"alice": 0.5}, True)
    assert "3 of 4" in cli("calibrate").stdout
    assert (snapshot(project), project.runs()[0].command) == (before, "calibrate")
    judge_gives(claude, [0.2, 0.4, 1.0, 0.3])
    assert project.rescore().calls == 1
    assert (snapshot(project)["m3", "compassion"][0], states(project, "missing")) == (0.3, {})


def test_a_file_is_stored_once_and_a_correction_replaces_its_label(project, graph):
    project.ingest(posts(3))
    judge = project.calibrate(labels("alice.csv", [0, 0.5, 1]))
    again, moved = (
        project.calibrate(["alice.csv", "./alice.csv"]),
        project.calibrate(labels("old/alice.csv", [0, 0.5, 1])),
    )

    assert (again.run, moved.run, moved.raters, again.traits) == (None, None, ["alice"], judge.traits)
    assert graph("MATCH (j:Judgment {purpose: 'label'}) RETURN count(j) AS n") == [{"n": 3}]
    corrected = project.calibrate(labels("alice.csv", [0, 0.5, 0.7]))
    assert corrected.files[0].new == 1
    assert corrected.traits["compassion"].bias == pytest.approx(judge.traits["compassion"].bias + 0.1)
    assert project.calibrate().traits == corrected.traits


def test_files_of_one_name_are_different_raters_until_one_is_forgotten(project, cli):
    project.ingest(posts(2))
    project.calibrate(labels("alice/labels.csv", [0, 1]))
    second = project.calibrate(labels("bob/labels.csv", [1, 0]))

    assert (second.raters, project.calibrate().raters) == (["bob/labels"], ["labels", "bob/labels"])
    cli("calibrate", "--forget", "labels")
    assert project.calibrate().raters == ["bob/labels"]
    assert "no rater" in cli("calibrate", "--forget", "carol", code=2).stderr


def test_bad_rows_are_named_and_the_rest_are_kept(project, cli):
    project.ingest([*posts(4), {**posts(1)[0], "content": "Another text under the same id."}])
    own = project.show("m3").id[:10]
    Path("alice.csv").write_text(f"id,compassion\nm1,1\nm99,1\nm2,7\nm2,high\nm0,1\nm1,0\n,1\n{own},0\n")

    result = cli("calibrate", "alice.csv", "--json", code=3)

    causes = ['no message has the id "m99"', '"7", not a number from 0 to 1', '"high"', "any of 2", "line 2", "no id"]
    for number, (line, cause) in enumerate(zip(result.stderr.splitlines(), causes, strict=True), 3):
        assert f"alice.csv, line {number}:" in line
        assert cause in line
    assert (result.json["rejected"], result.json["traits"]["compassion"]["n"]) == (6, 2)


def test_a_bad_file_or_filter_stores_nothing(project, cli):
    project.ingest(posts(2))
    cli("calibrate", labels("alice.csv", [0, 1]), "absent.csv", code=2)
    cli("calibrate", "alice.csv", "--where", "e.id ===", code=2)
    assert "one file for each rater" in cli("calibrate", code=2).stderr


def test_scores_and_labels_on_another_scale_are_left_out(project, rubric, cli):
    project.ingest(posts(3))
    project.calibrate(labels("alice.csv", [0, 0.5, 1]))
    rubric.edit("description: Scores compassion.", "scale: {min: 0, max: 3, step: 1}\n        description: Scores it.")

    cli("calibrate", code=2)
    found = project.calibrate(labels("crowd.csv", [0.5, 2.25, 3]))

    assert (found.traits["compassion"].n, found.traits["compassion"].labelled) == (0, 3)
    assert "another scale" in found.caveats[0]


@pytest.mark.parametrize(("after", "words"), [(0.8, "moved toward the labels"), (0.1, "moved away from the labels")])
def test_try_and_diff_say_which_way_an_edit_moved_the_judge(project, claude, rubric, cli, after, words):
    claude.score_with = lambda seen, trait: (
        after if trait == "compassion" and "compassion, again" in seen.system else 0.5
    )
    project.ingest(posts(10))
    project.calibrate([labels("alice.csv", [1] * 10), labels("bob.csv", [0.8] * 10)])
    rubric.reword("compassion")

    assert f"compassion {words}" in cli("try").stdout
    project.rescore()
    assert f"compassion {words}" in cli("diff").stdout
