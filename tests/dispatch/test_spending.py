"""What a run may cost, and how it behaves when the API does not."""

import threading

import pytest

from tests.fake_claude import replies
from tests.scenario import assert_sound, posts, states, write_csv
from traitgraph import InputError, Project


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("traitgraph.dispatch.retries._FIRST_WAIT", 0.001)


@pytest.mark.parametrize("tier", ["standard", "deep"])
def test_max_cost_is_never_passed_and_the_run_can_be_finished(cli, project, claude, folder, tier):
    # So dear that the output, which the fake keeps short, is not all that counts.
    write_csv("a.csv", [post | {"content": post["content"] + " word" * 20_000} for post in posts(8)])
    cap = {"standard": 0.7, "deep": 1.6}[tier]

    result = cli("ingest", "a.csv", "--max-cost", cap, "--tier", tier, "--json", code=3)

    assert 0 < claude.billed_usd <= cap
    assert result.json["stopped"] == "budget"
    assert "Run the same command again" in result.stderr
    cli("ingest", "a.csv", "--tier", tier, "--yes")
    assert len(claude.requests) == (16 if tier == "deep" else 8)
    assert states(project, "missing") == {}


def test_lost_connections_count_against_the_budget(project, claude, quick_retries):
    claude.script = lambda seen: replies.drop()
    with Project(max_cost=0.4) as capped:
        assert capped.ingest(posts(5)).stopped == "budget"
    assert len(claude.requests) == 2


def test_an_unpriced_model_shows_tokens_and_cannot_be_capped_until_priced(cli, project, claude, folder):
    claude.extra_models.add("local")
    write_csv("a.csv", posts(2))
    assert '[prices."local"]' in cli("ingest", "a.csv", "--model", "local", "--max-cost", 9, code=2).stderr
    assert claude.requests == []

    shown = cli("ingest", "a.csv", "--model", "local").stdout
    assert "cost unknown" in shown
    assert "tokens in" in shown
    assert project.runs()[0].cost_usd is None
    with (folder / "traitgraph.toml").open("a") as file:
        file.write("[prices.local]\ninput = 1\noutput = 2\n")
    assert cli("rescore", "--force", "--max-cost", 9, "--json").json["cost_usd"] > 0


def test_a_dear_run_asks_first(cli, project, claude, monkeypatch):
    monkeypatch.setenv("TRAITGRAPH_CONFIRM_ABOVE", "0.001")
    write_csv("a.csv", posts(2))
    assert "--yes or --max-cost" in cli("ingest", "a.csv", code=2).stderr
    monkeypatch.setattr("traitgraph_cli.paying.can_ask", lambda: True)
    cli("ingest", "a.csv", input="n\n", code=1)
    assert (claude.requests, project.status().messages) == ([], 0)
    assert "Plan: " in cli("ingest", "a.csv", input="y\n").stderr
    assert len(claude.requests) == 2


def test_one_request_warms_the_cache_before_the_rest_fan_out(project, claude):
    claude.latency = 0.05
    with Project(concurrency=4) as four:
        outcome = four.ingest(posts(13))
    assert sum(bool(seen.usage["cache_creation_input_tokens"]) for seen in claude.requests) == 1
    assert 1 < claude.max_in_flight <= 4
    assert outcome.cache_hit_rate > 0.8


def test_a_surgical_rescore_reads_the_same_cache_and_reports_its_saving(cli, project, claude, rubric):
    project.ingest(posts(2))
    shown = cli("rescore", "--force", "--traits", "honesty").stdout
    assert all(seen.usage["cache_read_input_tokens"] for seen in claude.requests[2:])
    assert "Asking for every trait would have cost about $" in shown


@pytest.mark.parametrize("status", [429, 529])
def test_concurrency_comes_down_to_what_the_api_takes(project, claude, status):
    room, refused = threading.Semaphore(2), []

    def limited(seen):
        if not room.acquire(blocking=False):
            refused.append(seen)
            return replies.error(status, retry_after=0.01)
        threading.Event().wait(0.02)
        room.release()
        return None

    claude.script = limited
    outcome = project.ingest(posts(60))

    assert (outcome.failed, outcome.calls) == (0, 60)
    # Sixteen threads that did not slow down would be refused several hundred times.
    assert 0 < len(refused) < 60


def test_retry_after_is_obeyed(project, claude):
    import time

    times = []
    claude.script = lambda seen: times.append(time.monotonic()) or (len(times) == 1 and replies.error(429, 1.2))
    project.ingest(posts(1))
    assert times[1] - times[0] >= 1.2


@pytest.mark.parametrize(
    "reply",
    [replies.error(401), replies.error(402), replies.spend_cap(), replies.no_credit(), replies.usage_limit()],
    ids=lambda reply: reply.message[:30] + str(reply.status),
)
def test_an_account_that_cannot_pay_stops_the_run_at_once(cli, project, claude, reply):
    claude.script = lambda seen: reply
    assert "Error: the run stopped after 0 of 30" in cli("ingest", write_csv("a.csv", posts(30)), code=1).stderr
    assert len(claude.requests) == 1


@pytest.mark.parametrize(
    "reply", [replies.hang(), replies.error(529), replies.error(429, 86_400), replies.unrelated_json()], ids=repr
)
def test_a_hung_or_endlessly_refusing_api_ends_the_run(project, claude, quick_retries, reply):
    claude.script = lambda seen: reply
    with Project(timeout=0.2, patience=0.5) as impatient:
        outcome = impatient.ingest(posts(200))
    assert (outcome.stopped, outcome.changed) == ("judge", 0)
    assert len(claude.requests) < 200


def test_passing_faults_are_retried_and_leave_no_trace(project, claude, quick_retries):
    claude.queue(replies.error(500), replies.drop(), replies.stream_error())
    assert project.ingest(posts(3)).complete
    assert_sound(project)


def test_a_server_that_ignores_output_config_works(project, claude):
    claude.ignores_output_config = True
    assert project.ingest(posts(2)).changed == 8


def test_a_ready_made_client_needs_no_credential(project, claude, monkeypatch):
    import anthropic

    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with Project(judge="claude") as keyless, pytest.raises(InputError, match="no credential"):
        keyless.ingest(posts(1))
    with Project(client=anthropic.Anthropic(api_key=claude.key, base_url=claude.url)) as own:
        assert own.ingest(posts(2)).calls == len(claude.requests) == 2
