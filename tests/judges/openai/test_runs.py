"""Whole commands with the OpenAI-compatible judge, and how it lives beside Claude."""

import json
import shlex

import pytest

from tests.fake_claude import replies
from tests.scenario import TRAITS, posts, snapshot, states, without_edge_ids, write_csv
from traitgraph import InputError, JudgeIdentity, Project

MINI = ("--judge", "openai", "--model", "gpt-5-mini")


@pytest.fixture(autouse=True)
def messages(folder):
    write_csv("a.csv", posts(3))


def flat(text):
    return " ".join(text.split())


def test_the_editing_loop_keeps_its_promises(cli, project, claude, openai, rubric):
    done = cli("ingest", "a.csv", *MINI, "--json").json
    assert (done["calls"], done["cost_usd"]) == (3, pytest.approx(openai.billed_usd))
    first, others = snapshot(project), snapshot(project, TRAITS[1:])
    assert {fingerprint.partition(".")[0] for _, fingerprint, *_ in first.values()} == {"openai"}
    assert cli("ingest", "a.csv", "--judge", "openai", "--json").json["calls"] == 0

    rubric.reword("honesty")
    advice = cli("status").stdout.rpartition("Next: traitgraph ")[2]
    assert advice == "rescore --judge openai\n"
    cli(*shlex.split(advice))
    assert (snapshot(project, TRAITS[1:]), openai.requests[-1].traits) == (others, ("honesty",))

    cli("undo")
    assert (without_edge_ids(snapshot(project)), claude.requests) == (without_edge_ids(first), [])


def test_a_store_pins_models_for_each_kind_of_judge(cli, project, claude, openai):
    cli("ingest", "a.csv", "--model", "claude-haiku-5-5")
    assert "has no default model. Pass --model" in flat(cli("rescore", "--judge", "openai", code=2).stderr)
    cli("rescore", *MINI, "--deep-model", "gpt-6-luna")

    def judge(*flags):
        found = cli("rescore", "--dry-run", "--json", *flags).json["judge"]
        return found["model"], found["deep_model"]

    assert judge("--judge", "claude") == ("claude-haiku-5-5", "claude-opus-5-6")
    assert judge() == judge("--judge", "openai") == ("gpt-5-mini", "gpt-6-luna")
    assert judge("--judge", "openai", "--model", "gpt-4o-mini") == ("gpt-4o-mini", None)


@pytest.mark.parametrize("added", ["", 'judge = "openai"\n'])
def test_the_models_that_init_pins_for_claude_never_reach_another_server(cli, graph, openai, folder, added):
    cli("init")
    settings = folder / "traitgraph.toml"
    settings.write_text(added + settings.read_text())
    cli("ingest", "a.csv", *MINI, "--tier", "deep")
    assert [(body["model"], "reasoning_effort" in body) for body in openai.bodies] == [("gpt-5-mini", False)] * 3
    assert "Nothing to refresh" in cli("status").stdout


@pytest.mark.parametrize("named", [{"model": "claude-opus-5-6"}, {"deep_model": "us.anthropic.claude-opus-5-6"}])
def test_a_claude_name_given_outright_is_refused(folder, openai, named):
    with pytest.raises(InputError, match="is never sent to the openai judge's server"):
        Project(judge="openai", **{"model": "gpt-5-mini", **named}).plan_deep("Hello.")


def test_a_projects_local_model_is_not_sent_to_claude(cli, folder, claude, openai):
    cli("init", *MINI)
    assert cli("deep", "Hello.", "--json").exit_code == cli("deep", "Hello.", "--judge", "claude").exit_code
    assert [seen.model for seen in (*openai.requests, *claude.requests)] == ["gpt-5-mini", "claude-sonnet-5-6"]


def test_a_named_deep_model_gives_a_deep_tier(cli, folder, openai):
    cli("deep", "Hello.", *MINI, "--deep-model", "gpt-6-luna", "--tier", "deep")
    assert [(seen.model, bool(seen.assessment)) for seen in openai.requests] == [
        ("gpt-6-luna", False),
        ("gpt-5-mini", True),
    ]


def test_auto_never_picks_it_and_says_that_it_exists(cli, folder, openai):
    assert "--judge openai --model NAME" in flat(cli("deep", "Hello.").stderr)
    assert "--judge openai" in flat(cli("deep", "Hello.", "--judge", "claude", code=2).stderr)
    assert openai.bodies == []


def test_with_no_key_and_no_address_it_names_both(cli, folder):
    assert "Set OPENAI_BASE_URL to yours, or OPENAI_API_KEY" in flat(cli("deep", "Hi.", *MINI, code=2).stderr)


def test_a_plan_has_a_price_and_offers_no_batch(cli, project, openai):
    shown = cli("ingest", "a.csv", *MINI, "--dry-run").stdout
    assert ("3 calls to openai (gpt-5-mini): about $" in flat(shown), "--batch" in shown) == (True, False)
    assert "Leave it out to call openai" in flat(cli("ingest", "a.csv", *MINI, "--batch", code=2).stderr)
    assert openai.bodies == []


def test_a_budget_holds_even_when_every_answer_runs_to_its_limit(cli, project, openai):
    openai.script = lambda seen: replies.stop("max_tokens")
    done = cli("ingest", write_csv("b.csv", posts(9)), *MINI, "--max-cost", 0.06, "--json", code=3).json
    assert (done["stopped"], 0.03 < openai.billed_usd <= 0.06) == ("budget", True)


def test_a_local_model_can_be_capped_once_it_has_a_price(cli, project, openai, folder):
    openai.local = True
    command = ("ingest", "a.csv", "--judge", "openai", "--model", "tiny", "--max-cost", 0)
    assert '[prices."tiny"]' in cli(*command, code=2).stderr
    with (folder / "traitgraph.toml").open("a") as settings:
        settings.write("[prices.tiny]\ninput = 0\noutput = 0\n")
    assert cli(*command, "--json").json["cost_usd"] == 0


def test_a_rate_limit_is_waited_out_and_a_refusal_remembered(cli, project, openai):
    openai.queue(replies.error(429, retry_after=0.01), replies.refusal())
    cli("ingest", "a.csv", *MINI, code=3)
    assert "--force" in cli("rescore", *MINI).stderr
    assert (len(openai.requests), states(project, "missing")) == (4, dict.fromkeys(TRAITS, 1))


def test_a_prompt_that_was_cut_stores_no_score(cli, project, openai):
    openai.cuts_prompt_to = 100
    assert "Raise the server's context size" in flat(cli("ingest", "a.csv", *MINI, "--concurrency", 1, code=1).stderr)
    assert (len(openai.requests), states(project, "missing")) == (1, dict.fromkeys(TRAITS, 3))


def test_a_refusal_binds_only_the_model_that_gave_it(cli, project, openai):
    openai.script = lambda seen: replies.Said(stop_reason="refusal", model="renamed-by-a-gateway")
    cli("ingest", "a.csv", *MINI, "--yes", code=3)
    openai.script = None
    plans = (cli("rescore", *MINI[:3], model, "--dry-run", "--json").json for model in ("gpt-5-mini", "gpt-4o-mini"))
    assert [(plan["refused"], plan["calls"]) for plan in plans] == [(3, 0), (0, 3)]


def test_a_project_remembers_its_server_its_model_and_its_temperature(cli, project, openai, folder, rubric):
    openai.local, openai.thinking_tokens = True, 3000
    openai.script = lambda seen: replies.Said(model="weights.gguf")
    cli("ingest", "a.csv", "--judge", "openai", "--model", "tiny", "--temperature", 0)
    assert (len(openai.requests), states(project, "stale")) == (4, {})
    assert cli("rescore", "--temperature", 0.5, "--dry-run", "--json").json["calls"] == 3

    rubric.reword("honesty")
    assert cli("rescore", "--json").json["changed"] == 3
    assert [body["temperature"] for body in openai.bodies] == [0] * 7

    (folder / "traitgraph.toml").unlink()
    cli("init")
    assert "temperature = 0.0" in (folder / "traitgraph.toml").read_text()
    cli("db", "unpin")
    (folder / "traitgraph.toml").unlink()
    assert cli("rescore", "--model", "tiny", "--dry-run", "--json").json["judge"]["temperature"] is None


def test_claude_takes_no_temperature(cli, claude, monkeypatch):
    assert "takes no temperature" in cli("deep", "Hello.", "--temperature", 0, code=2).stderr
    monkeypatch.setenv("TRAITGRAPH_TEMPERATURE", "0")
    assert cli("deep", "Hello.", "--json").json["judge"]["temperature"] is None


def test_without_a_temperature_a_judge_is_stored_and_hashed_as_it_always_was():
    stored = JudgeIdentity(kind="openai", model="m").as_stored()
    assert json.dumps(stored) == '{"kind": "openai", "model": "m", "deep_model": null, "effort": null, "version": "1"}'


def test_a_run_that_was_let_through_on_its_price_stops_when_a_model_with_none_answers(cli, project, openai):
    openai.script = lambda seen: replies.Said(model="mystery")
    assert '[prices."mystery"]' in cli("ingest", "a.csv", *MINI, code=3).stderr
    assert len(openai.requests) == 1


@pytest.mark.parametrize("is_project", [True, False])
def test_a_project_with_no_store_keeps_its_lessons_and_another_folder_is_left_alone(cli, folder, openai, is_project):
    openai.local, openai.thinking_tokens = True, 7000
    if is_project:
        (folder / "traitgraph.toml").touch()
    for _ in range(2):
        cli("deep", "Hello.", "--judge", "openai", "--model", "tiny")
    kept = [each.name for each in folder.glob(".traitgraph/*")]
    assert (len(openai.requests), kept) == ((3, ["servers"]) if is_project else (4, []))
    assert (folder / ".traitgraph").exists() == is_project
