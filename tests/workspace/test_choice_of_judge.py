"""Messages go only where the user sent them, and no judge is made up when there is none."""

import pytest

from tests.questions import only, values
from tests.scenario import posts, scores, states, write_csv
from traitgraph import JudgeIdentity, Project, Score, Scored

LOCAL = ("--judge", "openai", "--model", "local")


@pytest.fixture(autouse=True)
def files(graph, rubric):
    write_csv("a.csv", posts(3))
    write_csv("b.csv", posts(2, start=3))


@pytest.fixture
def local(cli, claude, openai):
    """A store that a local model has scored, on a machine that also has keys for Claude and OpenAI."""
    openai.local = True
    assert "The messages go to 127.0.0.1:" in cli("ingest", "a.csv", *LOCAL).stderr
    return openai


def test_bare_commands_stay_with_the_local_model(local, cli, claude, rubric):
    cli("ingest", "b.csv")
    rubric.reword("honesty")
    assert "claude" not in cli("status").stdout
    cli("try")
    cli("rescore")
    cli("deep", "Hello")
    assert (claude.requests, {body["model"] for body in local.bodies}) == ([], {"local"})


@pytest.mark.parametrize(
    "words",
    ["try --judge claude", "ingest b.csv --judge none", "ingest b.csv --judge offline", "rescore --judge claude; undo"],
)
def test_a_trial_no_judge_the_screen_and_an_undone_run_do_not_stick(local, cli, words):
    for command in words.split(";"):
        cli(*command.split())
    assert cli("rescore", "--dry-run", "--json").json["judge"]["kind"] == "openai"


def test_a_judge_that_is_named_takes_over_with_its_model(local, cli):
    def bare():
        return cli("rescore", "--dry-run", "--json").json["judge"]["model"]

    cli("rescore", "--model", "larger")
    assert bare() == "larger"
    cli("rescore", "--judge", "claude")
    assert bare().startswith("claude")


@pytest.mark.parametrize(
    "command",
    ["ingest b.csv", "ingest b.csv --judge openai", "try", "try --model other", "audit --repeat 2", "deep Hello"],
)
def test_a_forgotten_address_does_not_make_it_openais(local, cli, monkeypatch, command):
    monkeypatch.delenv("OPENAI_BASE_URL")
    # A plan has the same obstacle as its run, and could send nothing if it had none.
    plan = cli(*command.split(), "--dry-run", "--json").json
    assert "is at 127.0.0.1" in plan["obstacle"] and "would now go to api.openai.com" in plan["obstacle"]


def test_another_host_is_refused_until_the_judge_is_named(local, cli, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", local.url.replace("127.0.0.1", "user:word@localhost"))
    refusal = cli("ingest", "b.csv", code=2).stderr
    assert ("Nothing was sent" in refusal, "word" in refusal, len(local.bodies)) == (True, False, 3)
    cli("ingest", "b.csv", "--judge", "openai")
    assert cli("rescore", "--force", "--json").json["calls"] == 5


def test_a_store_scored_by_ones_own_judge_is_not_sent_to_claude(cli, claude):
    class Own:
        identity = JudgeIdentity(kind="own")

        def judge(self, request):
            return Scored(scores={trait.name: Score(0.5) for trait in request.traits})

    with Project(judge=Own()) as project:
        project.ingest("a.csv")
    assert "keeps the judge own" in cli("ingest", "b.csv", code=3).stderr
    assert claude.requests == []


def test_with_no_key_messages_are_stored_and_checked_and_nothing_is_made_up(cli, rubric):
    rubric.write(only("kind: {type: pass_fail, description: Is it?}", "has_log: {check: {regex: prints}}"))
    for command in (["ingest", "a.csv"], ["rescore"]):
        said = cli(*command, code=3).stderr
        assert "Not judged: 3 messages" in said
        assert all(way in said for way in ("ANTHROPIC_API_KEY", "--judge openai", "--judge offline"))
    with Project() as project:
        assert (set(values(project, "kind").values()), set(values(project, "has_log").values())) == ({None}, {1})
        assert project.status().judge.kind == "claude"
        assert project.query("MATCH (e:Evaluation) RETURN count(e.filler_count) AS n") == [{"n": 3}]
    cli("ingest", "b.csv", "--judge", "none")


def test_a_rubric_of_code_checks_needs_no_judge(cli, rubric):
    rubric.write(
        only("has_log: {check: {regex: prints}}") + "cases:\n  prints: {content: It prints., expect: {has_log: pass}}\n"
    )
    cli("ingest", "a.csv")
    rubric.edit("regex: prints", "regex: print")
    assert "[-prints-]" in cli("status").stdout
    cli("try")
    assert (cli("rescore", "--json").json["changed"], cli("test", "--json").json["passed"]) == (3, 1)


def test_the_screen_is_kept_once_named_and_until_a_key_appears(cli, rubric, request):
    cli("ingest", "a.csv", "--judge", "offline")
    rubric.reword("compassion")
    assert cli("rescore", "--traits", "pathos", "--json").json["changed"] == 3
    with Project() as project:
        screened = scores(project)
    claude = request.getfixturevalue("claude")
    cli("rescore")
    with Project() as project:
        assert (len(claude.requests), states(project, "screened"), scores(project) != screened) == (3, {}, True)


def test_with_no_key_deep_prints_its_signals_and_no_score(cli):
    result = cli("deep", "Great question! The port is 80.")
    assert "filler=1" in result.stdout and "not scored: there is no judge" in result.stdout
    assert "--judge offline" in result.stderr
    assert "three ways" in cli("test", "--rubric", "ergonomics", code=2).stderr
