"""A mistake gets one clear message, before any money is spent."""

import socket

import pytest

from tests.scenario import posts, write_csv


@pytest.fixture
def error(cli, project, claude):
    project.ingest(posts(1))
    write_csv("a.csv", posts(2))

    def of(*words, code=2):
        result = cli(*words, code=code)
        assert (result.stdout, result.stderr.count("Error: "), len(claude.requests)) == ("", 1, 1)
        return result.stderr

    return of


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["rescore", "--traits", "patos"], 'no trait or dimension named "patos". Did you mean "pathos"?'),
        (["rescore", "--traits", "preamble"], "--rubric ergonomics"),
        (["rescore", "--traits", " , "], "names nothing"),
        (["rescore", "--rubric", "ergonomic"], 'Did you mean "ergonomics"?'),
        (["rescore", "--force", "--where", "e.("], "Neo4j refused the Cypher"),
        (["rescore", "--accept", "--force"], "--accept calls no judge"),
        (["rescore", "--max-cost", "nan"], "max_cost"),
        (["status", "--since", "yesterday"], "2026-03-01"),
        (["ingest", "nowhere.csv"], "nowhere.csv"),
        (["ingest", "a.csv", "--map", "content"], "NAME=VALUE"),
        (["ingest", "a.csv", "--judge", "offline", "--batch"], "needs the Claude judge"),
        (["show", "zzz"], "no message"),
        (["diff", "zzz"], "no run"),
        (["export", "out.txt"], ".csv or .jsonl"),
        (["init"], "exists already"),
        (["stauts"], "Did you mean 'status'?"),
    ],
)
def test_wrong_usage(error, words, cause):
    assert cause in error(*words)


def test_a_broken_rubric_or_settings_file(error, rubric, folder):
    rubric.edit("{0: Goes", "{1.5: Goes")
    assert "support.yaml, line 29" in error("ingest", "a.csv")
    (folder / "traitgraph.toml").write_text("modle = 'x'")
    assert 'Did you mean "model"?' in error("ingest", "a.csv")


def test_a_named_judge_that_cannot_run(error, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "ANTHROPIC_API_KEY" in error("ingest", "a.csv", "--judge", "claude")


def test_a_wrong_password(error, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    shown = error("ingest", "a.csv", code=1)
    assert "NEO4J_PASSWORD" in shown
    assert "not-the-password" not in shown


def test_an_unreachable_or_misnamed_database(error, monkeypatch):
    monkeypatch.setenv("NEO4J_DATABASE", "elsewhere")
    assert 'no database "elsewhere"' in error("ingest", "a.csv", code=1)
    for address in ("http://127.0.0.1:7474", "bolt://[::1", "localhost"):
        monkeypatch.setenv("NEO4J_URI", address)
        assert "is not an address like" in error("ingest", "a.csv", code=1)
    with socket.socket() as bound_but_deaf:
        bound_but_deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{bound_but_deaf.getsockname()[1]}")
        assert "cannot reach Neo4j" in error("ingest", "a.csv", code=1)


def test_flags_beat_the_environment_which_beats_the_file(cli, folder, monkeypatch):
    def model(*flags):
        return cli("status", "--json", *flags).json["judge"]["model"]

    (folder / "traitgraph.toml").write_text("model = 'in-file'")
    (folder / "below").mkdir()
    monkeypatch.chdir(folder / "below")
    assert model() == "in-file"
    monkeypatch.setenv("TRAITGRAPH_MODEL", "in-environment")
    assert (model(), model("--model", "in-flag")) == ("in-environment", "in-flag")


@pytest.mark.parametrize(
    ("words", "kind", "code", "said"),
    [
        (["status", "--nope"], "usage", 2, "--nope"),
        (["staus"], "usage", 2, "staus"),
        (["ingest", "missing.csv"], "input", 2, "missing.csv"),
        (["query", "MATCH ("], "query", 2, "MATCH"),
    ],
)
def test_under_json_an_error_is_a_document(cli, graph, words, kind, code, said):
    cli("db", "migrate")
    result = cli(*words, "--json", code=code)
    error = result.json["error"]
    assert (error["kind"], said in error["message"], said in result.stderr) == (kind, True, True)
    assert error["remedy"]
    assert cli(*words, code=code).stdout == ""
