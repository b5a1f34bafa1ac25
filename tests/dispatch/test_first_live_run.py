"""What a first run against the real API could get wrong without a word: limits, prices and models."""

import json

import pytest

from tests.fake_claude import replies
from tests.questions import only
from tests.scenario import posts, states, write_csv
from traitgraph import Project


def test_a_ceiling_on_batches_reserves_little_and_says_how_many_rounds_it_implies(project, claude, cli):
    claude.batches_end_at_once = True
    file = write_csv("a.csv", posts(40))
    said = " ".join(cli("ingest", file, "--batch", "--max-cost", 0.5, "--dry-run").stdout.split())
    with Project(max_cost=0.5) as capped:
        plan = capped.plan_ingest(file, batch=True)
        outcome = capped.apply(plan, wait=True)

    assert f"about {plan.batch_rounds} rounds" in said
    assert (outcome.complete, len(claude.batches[0].requests) >= 15, claude.billed_usd < 0.5) == (True, True, True)
    assert 1 < len(claude.batches) <= plan.batch_rounds <= len(claude.batches) + 2


@pytest.mark.parametrize("at_the_full_limit", [None, replies.stop("max_tokens")])
def test_an_answer_that_a_low_limit_cuts_off_is_asked_once_more_at_the_full_one(project, claude, at_the_full_limit):
    claude.batches_end_at_once = True
    claude.queue(replies.stop("max_tokens"), at_the_full_limit)
    with Project(max_cost=1) as capped:
        outcome = capped.apply(capped.plan_ingest(posts(1), batch=True), wait=True)
    low, full = (seen.body["max_tokens"] for seen in claude.requests)
    assert (low < 4000, full, outcome.failed) == (True, 16_000, int(bool(at_the_full_limit)))
    assert outcome.cost_usd == pytest.approx(claude.billed_usd)


def test_a_terminal_is_asked_by_the_upper_estimate_and_a_script_is_held_to_the_lower(project, claude, cli, monkeypatch):
    monkeypatch.setenv("TRAITGRAPH_TIER", "auto")
    plan = cli("ingest", write_csv("a.csv", posts(4)), "--dry-run", "--json").json
    monkeypatch.setenv("TRAITGRAPH_CONFIRM_ABOVE", str((plan["cost_usd"] + plan["cost_max_usd"]) / 2))
    with monkeypatch.context() as terminal:
        terminal.setattr("traitgraph_cli.paying.can_ask", lambda: True)
        assert "Go ahead?" in cli("ingest", "a.csv", input="n\n", code=1).stderr
    assert not claude.requests
    assert cli("ingest", "a.csv", "--json").json["changed"] == 16


def test_calls_whose_answers_were_lost_are_reported_as_possibly_billed(project, claude, cli):
    claude.queue(replies.drop(), None, replies.drop(), replies.error(529, retry_after=0))
    assert "2 calls with no answer" in cli("ingest", write_csv("a.csv", posts(3))).stdout
    (run,) = project.runs()
    assert (run.calls, run.possibly_billed, sum(bool(seen.cost_usd) for seen in claude.requests)) == (3, 2, 5)


@pytest.mark.parametrize(("model", "cached"), [("claude-sonnet-5-6", True), ("claude-haiku-4-5", False)])
def test_an_estimate_counts_on_the_cache_only_where_the_model_would_use_it(graph, claude, rubric, model, cached):
    with Project(model=model) as project:
        plan = project.plan_ingest(posts(5))
        hit, miss = plan.batch_cost_usd
        assert (hit < miss, project.apply(plan).cache_read_tokens > 0) == (cached, cached)


def test_batches_keep_their_cache_for_an_hour_and_are_priced_so(project, claude, rubric):
    rubric.write(only("fair: {type: pass_fail, sees: [history], description: Is it fair?}"))
    claude.batches_end_at_once = True
    rows = [each | {"conversation": "c"} for each in posts(3)]
    outcome = project.apply(project.plan_ingest(rows, batch=True), wait=True)
    bodies = json.dumps([seen.body for seen in claude.requests])
    assert bodies.count('"ttl": "1h"') == bodies.count("ephemeral") > 3
    assert outcome.cache_write_tokens and outcome.cost_usd == pytest.approx(claude.billed_usd)


@pytest.mark.parametrize("typo", ["model", "deep_model"])
def test_a_model_that_has_not_answered_is_not_pinned(project, claude, typo):
    claude.batches_end_at_once = True
    with Project(**{typo: "claude-sonet-5-6"}) as mistaken:
        mistaken.apply(mistaken.plan_ingest(posts(1), batch=True), wait=True)
    claude.rejected.clear()
    assert "sonet" not in repr(project.plan_rescore().judge)


def test_a_404_names_the_pin_and_unpin_lets_another_model_take_its_place(project, claude, cli):
    claude.extra_models.add("claude-retired")
    cli("ingest", write_csv("a.csv", posts(1)), "--model", "claude-retired")
    claude.extra_models.clear()
    assert "pins claude-opus-5-6 and claude-retired" in " ".join(cli("rescore", "--force", code=1).stderr.split())
    claude.rejected.clear()
    assert "Unpinned claude-retired" in cli("db", "unpin").stdout
    cli("rescore", "--model", "claude-haiku-5-5")
    assert project.plan_rescore().judge.model == "claude-haiku-5-5"


@pytest.mark.parametrize(
    ("replied", "recorded"),
    [
        ("claude-haiku-5-5", "claude-haiku-5-5"),
        ("claude-sonnet-5", "claude-sonnet-5"),
        ("qwen3", "qwen3"),
        ("anthropic/claude-sonnet-5.6", "claude-sonnet-5-6"),
        ("claude-sonnet-5-6-20261101", "claude-sonnet-5-6"),
    ],
)
def test_the_model_that_replied_is_recorded_and_priced(project, claude, caplog, replied, recorded):
    claude.script = lambda seen: replies.Said(model=replied)
    outcome, other = project.ingest(posts(3)), replied == recorded
    assert project.query("MATCH (j:Judgment) RETURN DISTINCT j.model AS model") == [{"model": recorded}]
    assert caplog.text.count("The server answers with") == other
    assert outcome.cost_usd == (None if replied == "qwen3" else pytest.approx(claude.billed_usd))


def test_a_long_list_of_indicators_is_not_sent_as_an_enum(graph, claude):
    with Project(rubric="character") as project:
        assert project.ingest(posts(1)).changed == 12
    schema = claude.requests[0].body["output_config"]["format"]["schema"]
    assert schema["properties"]["indicators"]["items"]["properties"]["id"] == {"type": "string"}
    assert graph("MATCH ()-[d:DETECTED]->() RETURN d")


def test_the_limit_on_output_is_a_setting_that_the_message_names(project, claude):
    with Project(max_output_tokens=50) as low, Project(max_output_tokens=40_000) as high:
        assert list(low.ingest(posts(1)).causes) == [
            "the answer was cut off at 50 tokens. Raise the setting max_output_tokens"
        ]
        assert high.rescore().changed == 4
    assert states(project, "stale") == {}


@pytest.mark.parametrize(
    "said",
    [
        "thinking.type: adaptive is not supported by this model",
        "max_tokens: 200000 > 128000",
        "The compiled grammar is too large.",
        "This model requires 30-day data retention.",
    ],
)
def test_a_400_that_would_hold_for_every_message_stops_the_run(project, claude, said):
    claude.script = lambda seen: replies.error(400, message=said)
    outcome = project.ingest(posts(5))
    assert (outcome.stopped, len(claude.requests), said in outcome.stop_cause) == ("judge", 1, True)


def test_a_batch_that_is_refused_for_its_size_is_split(project, claude, monkeypatch):
    monkeypatch.setattr("tests.fake_claude.batches.MAX_BYTES", 15_000)
    claude.batches_end_at_once = True
    outcome = project.apply(project.plan_ingest(posts(8), batch=True), wait=True)
    assert claude.rejected
    claude.rejected.clear()
    assert (outcome.changed, len(claude.requests), len(claude.batches) > 1) == (32, 8, True)


def test_a_batch_with_too_many_json_values_is_split(project, claude):
    claude.batches_end_at_once, claude.most_json_values = True, 400
    outcome = project.apply(project.plan_ingest(posts(4), batch=True), wait=True)
    assert (outcome.changed, len(claude.requests), len(claude.batches) > 1) == (16, 4, True)
