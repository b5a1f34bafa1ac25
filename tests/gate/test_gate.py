from pathlib import Path

import pytest

from tests.scenario import RUBRIC, posts
from traitgraph import InputError, Project
from traitgraph.gate.thresholds import read_thresholds
from traitgraph.rubric.loading import parse_rubric

VERDICTS = "verdicts: {rules: [{verdict: pushy, mean_of: [pressure], below: 0.5}], otherwise: fine}\n"


@pytest.fixture
def stored(graph, rubric):
    """Three messages with scores, of which one is flagged, and one with none."""
    rubric.write(RUBRIC + VERDICTS)
    rows = posts(4)
    for row, (honesty, pressure) in zip(rows, [(0.7, 0), (0.8, 0), (0.9, 0.9)], strict=False):
        row |= {"trait_honesty": honesty, "trait_pressure": pressure, "trait_compassion": 0.5, "trait_dismissal": 0}
    with Project(judge="none") as project:
        project.ingest(rows)


SCORED = ("--where", "e.source_id <> 'm3'")


def test_a_value_passes_at_its_limit_and_with_a_missing_score_only_at_its_worst(stored, cli):
    def limits(low, high, ethos, share):
        means = ["--min-mean", f"honesty={low}", "--max-mean", f"honesty={high}", "--min-mean", f"ethos={ethos}"]
        return ["check", *means, "--max-flagged", share, "--max-verdict", f"pushy={share}"]

    cli(*limits(0.8, 0.8, 0.75, "34%"), *SCORED)
    assert cli(*limits(0.6, 0.85, 0.5625, 0.5)).stdout.count("3 of 4") == 5
    assert cli(*limits(0.601, 0.849, 0.563, 0.49), code=1).stdout.count("CANNOT TELL") == 5


def test_a_failure_names_what_failed_and_nothing_else(stored, cli):
    limits = ["--min-mean", "honesty=0.8001", "--max-mean", "pressure=0.1", "--min-mean", "pathos=0.5"]
    result = cli("check", *limits, "--max-flagged", 0.3, "--max-verdict", "pushy=0", "--up-to-date", "--json", code=1)

    assert " ".join(result.stderr.split()).split("Failed: ")[1:] == [
        "mean of honesty is 0.8000, below 0.8001. ",
        "mean of pressure is 0.300, above 0.1. ",
        "share flagged is 33.3%, above 30%; most often for pressure. ",
        "share pushy is 33.3%, above 0%. ",
        "scores of honesty, pressure, compassion and 1 more are missing on 1 message. "
        "Run `traitgraph rescore` with this judge.",
    ]
    assert result.json["passed"] is False


def test_nothing_passes_for_want_of_data(stored, rubric, cli):
    assert "empty selection" in cli("check", "--up-to-date", "--agent", "nobody", code=1).stderr
    assert "no threshold" in cli("check", code=2).stderr
    for limit in (["--max-mean", "pressure=1"], ["--max-flagged", 1], ["--max-verdict", "pushy=1"]):
        assert "no score" in cli("check", *limit, "--where", "e.source_id = 'm3'", code=1).stdout
    rubric.edit("weight: 1", "scale: {min: 0, max: 2}")
    assert "another scale" in cli("check", "--min-mean", "honesty=0", code=1).stdout


def test_flags_beat_the_file_one_threshold_at_a_time(stored, cli):
    with Path("traitgraph.toml").open("a") as file:
        file.write('[check]\nup_to_date = true\nmax_flagged = "50%"\nmin_mean = {honesty = 0.9, pathos = 0.5}\n')

    cli("check", code=1)
    found = cli("check", "--min-mean", "honesty=0.5", "--no-up-to-date", "--json").json["conditions"]

    assert [(each["name"], each["limit"]) for each in found] == [("honesty", 0.5), ("pathos", 0.5), (None, 0.5)]


def test_a_new_flag_threshold_counts_before_any_rescore(stored, rubric, cli):
    rubric.edit("flag_at: 0.25", "flag_at: 0.5")
    assert "100.0%" in cli("check", "--max-flagged", 0.5, code=1).stderr


def test_an_edit_fails_the_gate_until_it_is_rescored(project, rubric, cli):
    project.ingest(posts(2))
    rubric.reword("compassion")
    assert "compassion are stale on 2 messages" in cli("check", "--up-to-date", code=1).stderr
    project.rescore()
    assert project.check(up_to_date=True).passed


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"min_means": {}}, 'Did you mean "min_mean"'),
        ({"min_mean": 0.5}, "takes a table"),
        ({"min_mean": {"patos": 0.5}}, 'Did you mean "pathos"'),
        ({"min_mean": {"ethos": 70}}, "from 0 to 1, not 70"),
        ({"max_mean": {"ethos": float("nan")}}, "not nan"),
        ({"min_mean": {"ethos": 0.8}, "max_mean": {"ethos": 0.2}}, "no mean of ethos"),
        ({"max_flagged": 5}, "a percentage such as"),
        ({"max_flagged": True}, "not True"),
        ({"max_verdict": {"bad": 0}}, "There are: pushy, fine"),
        ({"up_to_date": "yes"}, "true or false"),
        ({"up_to_date": False, "min_mean": {}}, "no threshold"),
    ],
)
def test_a_wrong_threshold_is_an_error_and_not_a_pass(table, words):
    with pytest.raises(InputError, match=words):
        read_thresholds(parse_rubric({"support.yaml": RUBRIC + VERDICTS}, ""), table, {})


def test_naming_claude_refuses_the_screens_scores_even_with_no_key(graph, rubric, cli):
    with Project(judge="offline") as keyless:
        keyless.ingest(posts(2))
    assert "only counts phrases" in cli("check", "--up-to-date", code=1).stdout
    assert "stale on 2 messages" in " ".join(cli("check", "--up-to-date", "--judge", "claude", code=1).stderr.split())


def test_a_score_that_the_user_wrote_in_cypher_counts_in_flags_and_dimensions(stored, cli):
    limits = ["--max-flagged", "34%", "--min-mean", "ethos=0.75", "--json", *SCORED]
    cli("check", *limits)
    cli("query", "MATCH (e:Evaluation {source_id: 'm0'}) SET e.trait_pressure = 1.0", "--write")
    conditions = cli("check", *limits, code=1).json["conditions"]
    assert [each["value"] for each in conditions] == pytest.approx([(0.35 + 0.9 + 0.5) / 3, 2 / 3])
