"""Nothing is paid unasked, whatever the estimate said."""

import pytest

from tests.fake_claude import replies
from tests.scenario import posts, write_csv
from traitgraph import Project

ONE_BY_ONE = ("--concurrency", 1, "--json")


@pytest.fixture
def wordy(project, claude, cli, monkeypatch):
    """A judge that writes far more than is assumed. Returns the estimate for ingesting a.csv."""

    def at_length(answer):
        answer["scores"][0]["explanation"] = "And so on. " * 3000

    claude.script = lambda seen: replies.edited(at_length)
    return cli("ingest", write_csv("a.csv", posts(30)), "--dry-run", "--json").json["cost_usd"]


def test_a_run_that_nobody_approved_stops_at_confirm_above(wordy, cli, claude, monkeypatch):
    monkeypatch.setenv("TRAITGRAPH_CONFIRM_ABOVE", str(limit := wordy * 1.1))

    result = cli("ingest", "a.csv", *ONE_BY_ONE, code=3)

    assert limit <= result.json["cost_usd"] < limit + claude.requests[-1].cost_usd
    assert (result.json["stopped"], result.json["new"], "--yes or --max-cost" in result.stderr) == ("budget", 30, True)
    assert "With no terminal to ask" in cli("ingest", "a.csv", code=2).stderr


@pytest.mark.parametrize("approval", [["--yes"], ["--max-cost", 50]])
def test_yes_and_a_ceiling_are_approval(wordy, cli, monkeypatch, approval):
    monkeypatch.setenv("TRAITGRAPH_CONFIRM_ABOVE", str(wordy * 1.1))
    assert cli("ingest", "a.csv", *approval, "--json").json["calls"] == 30


def test_the_library_never_asks(wordy):
    with Project(confirm_above=0) as project:
        assert project.ingest("a.csv").calls == 30


def test_at_a_terminal_it_asks_again_at_twice_the_estimate(wordy, cli, claude, monkeypatch):
    monkeypatch.setenv("TRAITGRAPH_CONFIRM_ABOVE", "0.01")
    monkeypatch.setattr("traitgraph_cli.paying.can_ask", lambda: True)

    result = cli("ingest", "a.csv", "--concurrency", 1, input="y\ny\nn\n", code=3)

    spent, call = sum(seen.cost_usd for seen in claude.requests), claude.requests[-1].cost_usd
    assert (result.stderr.count("Go on?"), 4 * wordy <= spent < 4 * wordy + 3 * call) == (2, True)


@pytest.mark.parametrize("caches", [True, False])
def test_the_estimate_goes_by_the_cache_hits_that_the_store_has_seen(graph, openai, caches):
    openai.has_cache = caches
    with Project(judge="openai", model="gpt-5-mini", rubric="character", tier="standard") as project:
        project.ingest(posts(6))
        plan = project.plan_ingest(posts(20, start=6))
        assert 0.8 < plan.cost_usd / project.apply(plan).cost_usd < 1.4
