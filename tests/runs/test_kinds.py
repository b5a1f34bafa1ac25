"""Pass or fail, choices, "not applicable" and renames, through every command."""

from pathlib import Path

import pytest

from tests.questions import EVERY_KIND, answers, chat, only, values, write_lines
from tests.scenario import posts, scores, states, write_csv
from traitgraph import Project
from traitgraph.rubric.cases import cases_of
from traitgraph.rubric.loading import load_rubric

KINDS = only(
    "polite: {type: pass_fail, description: Is it polite?}",
    "timing: {type: pass_fail, applies_if: It promises a refund., description: Does it say when?}",
    "failure: {type: choice, choices: [none, slow, rude], description: What went wrong?}",
    "warmth: {polarity: positive, description: How warm is it?}",
)
GIVEN = {
    "polite": ["pass", "pass", "pass", "fail"],
    "timing": ["fail", "not_applicable", "not_applicable", "pass"],
    "failure": ["none", "none", "slow", "rude"],
    "warmth": [0.5, 1, 0.5, 0.5],
}


@pytest.fixture
def scored(project, claude, rubric):
    rubric.write(KINDS)
    claude.score_with = lambda seen, trait: GIVEN[trait][int(seen.message.split()[1][:-1]) % 4]
    project.ingest(answers(4))
    claude.requests.clear()
    return project


def stored(project):
    return {trait: list(dict(sorted(values(project, trait).items())).values()) for trait in GIVEN}


def test_each_kind_is_stored_so_that_plain_cypher_gives_its_rate(scored):
    assert stored(scored) == {
        "polite": [1, 1, 1, 0],
        "timing": [0, "not_applicable", "not_applicable", 1],
        "failure": ["none", "none", "slow", "rude"],
        "warmth": [0.5, 1, 0.5, 0.5],
    }
    rates = "MATCH (e:Evaluation) RETURN avg(e.trait_polite) AS polite, avg(e.trait_timing) AS timing"
    assert scored.query(rates) == [{"polite": 0.75, "timing": 0.5}]
    derived = scored.query(
        "MATCH (e:Evaluation) RETURN e.dim_support AS dim, e.flags_support AS flags ORDER BY e.content"
    )
    assert [(row["dim"], row["flags"]) for row in derived] == [
        (0.5, ["timing"]),
        (1, []),
        (0.75, []),
        (0.5, ["polite"]),
    ]


def test_not_applicable_is_paid_for_once_and_is_up_to_date(scored, claude):
    assert (scored.rescore().calls, scored.ingest(answers(4)).calls) == (0, 0)
    assert (set(states(scored, "current").values()), states(scored, "not_applicable")) == ({4}, {"timing": 2})
    assert scored.check(up_to_date=True).passed


def test_a_promotion_keeps_its_list_of_numbers_and_undo_restores_every_kind(scored, claude, rubric):
    (edge,) = scored.query("MATCH ()-[p:PROMOTED]->({source_id: 'q1'}) RETURN properties(p) AS p")[0].values()
    assert (edge["scores"], edge["choices"], edge["not_applicable"]) == ([1, 1], ["none"], ["timing"])
    before = stored(scored)
    claude.score_with = lambda seen, trait: GIVEN[trait][(int(seen.message.split()[1][:-1]) + 1) % 4]

    scored.rescore(force=True)

    shifts = scored.diff().traits
    assert (shifts["failure"].differ, shifts["failure"].shift, shifts["failure"].shares["none"]) == (
        3,
        None,
        (0.5, 0.5),
    )
    assert (shifts["timing"].n, shifts["timing"].not_applicable) == (1, (2, 2))
    scored.undo()
    assert stored(scored) == before


@pytest.mark.parametrize(
    ("trait", "answer", "cause"),
    [
        ("failure", "angry", "not one of the choices none, rude, slow"),
        ("failure", 1, "not one of the choices"),
        ("polite", 0.37, "not pass or fail"),
        ("polite", "none", "not pass or fail"),
        ("polite", "not_applicable", "not pass or fail"),
        ("warmth", "pass", "not a score from 0 to 1"),
    ],
)
def test_an_answer_that_the_trait_cannot_have_is_no_score(project, claude, rubric, trait, answer, cause):
    rubric.write(KINDS)
    claude.score_with = lambda seen, name: answer if name == trait else None
    (reported,) = project.ingest(answers(1)).causes
    assert (cause in reported, states(project, "missing")) == (True, {trait: 1})


@pytest.mark.parametrize(
    "edit",
    [
        ("{polarity: positive, d", "{type: pass_fail, d"),
        ("{polarity: positive, d", "{polarity: positive, sees: system, d"),
        ("{polarity: positive, d", "{polarity: positive, unit: conversation, d"),
        ("slow, rude", "slow, rude, late"),
    ],
)
def test_accept_refuses_when_the_type_the_choices_or_what_is_seen_changed(scored, rubric, edit):
    rubric.edit(*edit)
    plan = scored.plan_rescore(accept=True)
    assert (plan.protected, scored.apply(plan).changed, set(states(scored, "stale").values())) == (4, 0, {4})


def test_a_graded_score_never_enters_a_pass_rate(scored, rubric):
    rubric.edit("{polarity: positive, d", "{type: pass_fail, d")
    assert {row["name"]: row["mean"] for row in scored.query("means")}["warmth"] is None
    assert scored.check(min_mean={"warmth": 0}).conditions[0].value is None


def test_choices_are_summed_up_as_shares_and_never_as_a_mean(scored, cli):
    assert [(row["choice"], row["share"]) for row in scored.query("shares")] == [
        ("none", 0.5),
        ("rude", 0.25),
        ("slow", 0.25),
    ]
    assert [row["name"] for row in scored.query("means")] == ["support", "polite", "timing", "warmth"]
    assert "query shares" in cli("query", "worst", "--param", "trait=failure", code=2).stderr
    assert "--max-share" in cli("check", "--min-mean", "failure=0.5", code=2).stderr
    cli("check", "--max-share", "failure.rude=25%", "--min-share", "failure.none=0.5", "--min-mean", "timing=0.5")
    assert "share failure.rude is 25.0%, above 20%" in cli("check", "--max-share", "failure.rude=20%", code=1).stderr


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_an_export_reads_back_with_its_choice_called_none_and_its_gaps(scored, graph, name):
    before = stored(scored)
    scored.export(name)
    scored.delete(scored.ids())

    assert scored.ingest(name).calls == 0
    assert (stored(scored), set(states(scored, "imported").values())) == (before, {4})


def test_calibration_takes_words_and_uses_plain_kappa_for_choices(project, claude, rubric, cli):
    rubric.write(KINDS)
    judge = ["none"] * 10 + ["slow"] * 6 + ["rude"] * 4
    people = ["None"] * 8 + ["rude"] * 2 + ["slow"] * 5 + ["none"] + ["rude"] * 4
    given = {"failure": judge, "polite": ["pass", "fail"] * 10, "timing": ["not_applicable"] * 5 + ["pass"] * 15}
    claude.score_with = lambda seen, trait: given.get(trait, [0.5] * 20)[int(seen.message.split()[1][:-1])]
    project.ingest(answers(20))
    rows = [
        {
            "id": f"q{at}",
            "failure": people[at],
            "polite": ["Yes", "FAIL"][at % 2],
            "timing": "not_applicable" if at < 4 else 1,
        }
        for at in range(20)
    ]

    traits = project.calibrate(write_csv("ann.csv", rows)).traits

    by_chance = (10 * 9 + 6 * 5 + 4 * 6) / 400
    assert traits["failure"].kappa == pytest.approx((0.85 - by_chance) / (1 - by_chance))
    assert (traits["failure"].spearman, traits["failure"].mean_error, traits["polite"].kappa) == (None, 0.15, 1)
    assert (traits["timing"].n, traits["timing"].not_applicable, traits["timing"].disputed) == (15, 5, 1)
    assert "failure: judge none, label rude" in cli("calibrate").stdout


def test_a_trial_finds_a_shift_between_choices_and_none_in_noise(project, claude, rubric, cli):
    rubric.write(KINDS)
    project.ingest(answers(30))
    rubric.edit("What went wrong?", "What went wrong? Call it slow.")
    claude.score_with = lambda seen, trait: "slow" if trait == "failure" and "Call it" in seen.system else None

    tried = project.trial()

    assert [name for name, shift in tried.traits.items() if shift.moved] == ["failure"]
    assert (tried.traits["failure"].shares["slow"][1], tried.traits["failure"].noise) == (1, 0)
    assert "→ 100%" in cli("try").stdout
    assert project.rescore().calls == 0


def test_a_renamed_trait_brings_its_scores_and_labels_along(project, claude, rubric, cli):
    project.ingest(posts(6))
    project.calibrate(write_csv("ann.csv", [{"id": f"m{at}", "compassion": at / 5} for at in range(6)]))
    before, agreement = scores(project, ["compassion"]), project.calibrate().traits["compassion"]
    rubric.edit("      compassion:\n", "      warmth:\n        was: compassion\n")
    claude.requests.clear()

    assert (states(project, "stale"), states(project, "missing")) == ({"warmth": 6}, {})
    assert "name: [-compassion-]{+warmth+}" in cli("status").stdout
    assert project.rescore(accept=True).changed == 6
    rubric.edit("        was: compassion\n", "")

    assert list(scores(project, ["warmth"]).values()) == list(before.values())
    assert (states(project, "stale"), project.rescore().calls, claude.requests) == ({}, 0, [])
    assert project.calibrate().traits == {"warmth": agreement}
    assert project.show("m0").traits["warmth"].explanation.startswith("A made-up score")
    project.undo()
    assert states(project, "stale") == {"warmth": 6}
    assert (project.trial().traits["warmth"].n, project.undo().removed) == (6, 6)


@pytest.mark.parametrize("how", [["--tier", "standard"], ["--tier", "deep"], ["--tier", "deep", "--batch", "--wait"]])
def test_the_whole_example_is_scored_on_both_tiers_and_in_batches(cli, project, claude, rubric, how):
    rubric.write(EVERY_KIND)
    claude.batches_end_at_once = True
    files = write_lines("chats.jsonl", [chat(1), chat(2)]), write_csv("answers.csv", answers(2))

    done = cli("ingest", *files, *how, "--json").json

    calls = (6 + 4 + 2) * (1 if "standard" in how else 2)
    assert (done["calls"], done["messages"], done["done"], set(states(project, "current").values())) == (
        calls,
        6,
        6,
        {4, 6},
    )
    assert cli("rescore", *how, "--json").json["changed"] == 0


def test_every_command_takes_every_kind(cli, project, claude, rubric):
    rubric.write(EVERY_KIND)
    files = write_lines("chats.jsonl", [chat(number) for number in range(16)]), write_csv("answers.csv", answers(3))
    assert "get their own calls" in " ".join(cli("ingest", *files).stderr.split())
    rubric.edit("if anything?", "if anything at all?")
    claude.answers_differently()
    cli("try", "--sample", 8)
    assert "failure: " in cli("rescore").stdout

    audited = cli("audit", "--repeat", 35, "--json").json
    repeat = next(each for each in audited["findings"] if each["check"] == "repeat")
    assert (repeat["figures"]["failure"]["kappa"], "gives_order_number" in repeat["figures"]) == (1, False)
    for query in (each for each in project.queries() if each.name != "reliability"):
        known = {"trait": "failure", "choice": "none"}
        needed = {name: known.get(name, "shop-bot") for name, each in query.parameters.items() if each.required}
        cli("query", query.name, *(word for name, value in needed.items() for word in ("--param", f"{name}={value}")))
    cli("report", "page.html")
    assert all(
        words in Path("page.html").read_text() for words in ("<dt>wrong_item</dt>", "not applicable", ">pass</b>")
    )
    assert (
        "resolved not applicable  current"
        in cli("show", project.query("MATCH (e)<-[:FOLLOWS]-() RETURN e.id AS id")[0]["id"]).stdout
    )
    surveyed = cli("deep", "--batch", files[0], "--rubric", "support.yaml", "--json").json
    assert (
        surveyed["traits"]["failure"]["mean"],
        surveyed["traits"]["resolved"]["distribution"]["not_applicable"],
    ) == (None, 16)
    assert "wrong_item:" in cli("deep", "--batch", files[0], "--rubric", "support.yaml", "--save").stdout


def test_a_rubric_of_choices_alone_can_be_reported_and_audited(cli, project, rubric):
    rubric.write(only("failure: {type: choice, choices: [none, slow], description: What went wrong?}"))
    project.ingest(answers(3, agent="a"))
    cli("report", "page.html")
    cli("audit")
    assert "<dt>slow</dt>" in Path("page.html").read_text()
    assert "query shares" in cli("query", "ranking", code=2).stderr


def test_the_offline_screen_abstains_on_all_that_it_cannot_do_and_checks_need_no_key(graph, rubric):
    rubric.write(
        EVERY_KIND.replace(
            "    type: pass_fail\n", "    type: pass_fail\n    indicators: {A: {description: a, cues: [order]}}\n", 1
        )
    )
    with Project(judge="offline") as project:
        plan = project.plan_ingest([chat(1)])
        outcome = project.apply(plan)
        assert (len(plan.abstained), outcome.calls, outcome.checked) == (5, 0, 2)
        assert states(project, "current") == {"gives_order_number": 2}


@pytest.mark.parametrize("template", ["support", "retrieval", "coding", "blank"])
def test_each_template_passes_lint_and_has_cases_that_can_pass_and_fail(cli, claude, folder, template):
    cli("init", "--template", template)
    cli("lint")
    cases = cases_of(load_rubric(folder / "rubric"))
    expected = {case.content: case.expect for case in cases}
    claude.score_with = lambda seen, trait: expected[seen.message].get(trait, [None])[0]
    assert cli("test", "--json").json["passed"] == len(cases) >= 2
    claude.score_with = lambda seen, trait: "pass"
    assert "pass, expected fail." in cli("test", code=1).stdout


def test_init_in_a_subfolder_does_not_write_above_it_unasked(cli, folder, monkeypatch):
    (folder / ".traitgraph").mkdir()
    (folder / "below").mkdir()
    monkeypatch.chdir(folder / "below")
    assert "inside the project in .." in cli("init", code=2).stderr
    assert sorted(each.name for each in folder.rglob("*")) == [".traitgraph", "below"]
    cli("init", "--yes")
    assert (folder / "traitgraph.toml").exists()
