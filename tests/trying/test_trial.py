import random
import re

import pytest

from tests.scenario import TRAITS, posts, scores, snapshot, write_csv
from traitgraph import Selection


@pytest.fixture
def noisy(project, claude):
    """A judge with noise, to which each rewording of compassion adds 0.2 on the traits in the list that is given."""
    affected, noise = ["compassion"], random.Random(1)

    def score(seen, trait):
        level = 0.2 + 0.3 * random.Random(seen.message + trait).random()
        return round(
            level + 0.2 * seen.system.count("compassion, again") * (trait in affected) + noise.gauss(0, 0.03), 3
        )

    claude.score_with = score
    project._context.settings.concurrency = 1
    project.ingest(posts(30))
    claude.requests.clear()
    return affected


def test_a_trial_finds_the_shift_measures_the_noise_and_promotes_nothing(cli, project, rubric, noisy):
    before = snapshot(project)
    rubric.reword("compassion")

    tried = cli("try", "--sample", 20, "--concurrency", 1, "--json").json

    compassion = tried["traits"]["compassion"]
    assert [name for name, each in tried["traits"].items() if each["moved"]] == ["compassion"]
    assert compassion["interval"][0] < 0.2 < compassion["interval"][1]
    assert (compassion["n"], compassion["noise"]) == (20, pytest.approx(0.03 * 2**0.5, abs=0.02))
    assert (tried["calls"], tried["spillover"], snapshot(project)) == (40, [], before)
    assert all(each["trait"] == "compassion" and each["why_before"] and each["why_after"] for each in tried["movers"])

    outcome = project.rescore()
    low, high = tried["projected"]["compassion"]["interval"]
    assert (outcome.calls, outcome.reused) == (10, 20)
    assert low < sum(scores(project, ["compassion"]).values()) / 30 < high
    assert project.diff().traits["compassion"].noise == pytest.approx(compassion["noise"])


def test_spillover_is_reported_with_the_command_that_covers_it(cli, rubric, noisy):
    noisy.append("honesty")
    rubric.reword("compassion")
    shown = cli("try", "--sample", 15, "--concurrency", 1).stdout
    assert "spilled over: honesty" in shown
    assert "traitgraph rescore --force --traits compassion,honesty" in shown
    assert max(map(len, shown.splitlines())) <= 80


def test_an_interval_that_the_scale_cuts_short_is_shown_by_its_ends(cli, claude, rubric, noisy):
    rubric.reword("compassion")
    claude.score_with = lambda seen, trait: (0.2, 1.0)[len(claude.requests) % 2] * ("compassion, again" in seen.system)
    shown = cli("try", "--sample", 2, "--concurrency", 1).stdout
    assert re.search(r"compassion +2 +0.000 .* \(-1.00 to 1.00\)", shown)
    assert re.search(r"compassion +0.\d+ \(0.00 to 1.00\)", shown)
    assert max(map(len, shown.splitlines())) <= 80


def test_controls_are_reused_by_later_trials_but_never_promoted(project, claude, rubric, noisy):
    def calls(**options):
        return project.trial(**options).outcome.calls

    rubric.reword("compassion")
    assert [calls(sample=5), calls(sample=5), calls(sample=8)] == [10, 0, 6]
    rubric.reword("honesty")
    assert calls(sample=8) == 8
    assert {seen.traits for seen in claude.requests} == {TRAITS}
    rubric.reword("pressure")
    assert project.plan_rescore().reused == 0


def test_the_sample_depends_on_the_seed_and_the_filters(project, noisy):
    first, again, other = (project.plan_trial(sample=5, seed=seed).sample for seed in (1, 1, 2))
    assert first == again != other
    assert project.plan_trial(select=Selection(agent="agent-1")).population == 10


def test_imported_scores_have_a_control_only_with_against(cli, project, claude, rubric, folder):
    cli("ingest", write_csv("a.csv", [post | {f"trait_{name}": 0.5 for name in TRAITS} for post in posts(4)]))
    (folder / "old.yaml").write_text(rubric.read())
    rubric.reword("compassion")

    shown = cli("try")
    assert "There will be no control" in shown.stderr
    assert ("edit moved" in shown.stdout, "from judge to judge" in " ".join(shown.stdout.split())) == (False, True)
    assert cli("try", "--json").json["traits"]["honesty"]["noise"] is None
    tried = cli("try", "--against", "old.yaml", "--json").json
    assert (tried["edited"], tried["calls"], tried["traits"]["honesty"]["noise"] > 0) == (["compassion"], 4, True)


def test_status_says_why_and_what_to_run(cli, project, rubric, noisy):
    rubric.edit("Goes straight to the fix.", "Goes right to the fix.")
    shown = cli("status").stdout
    assert "anchor 0: Goes [-straight-]{+right+} to the fix." in shown
    assert "this store's recorded usage" in " ".join(shown.split())
    assert shown.endswith("Next: traitgraph rescore\n")

    other = cli("status", "--model", "claude-haiku-5-5").stdout
    assert "[-claude-sonnet-5-6-]{+claude-haiku-5-5+}" in other
    assert other.endswith("Next: traitgraph rescore --model claude-haiku-5-5\n")

    project.rescore(select=Selection(limit=3))
    assert "different wordings" in cli("query", "MATCH (e:Evaluation) RETURN avg(e.trait_compassion)").stderr
