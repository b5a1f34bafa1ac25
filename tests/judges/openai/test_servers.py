"""Servers that differ from OpenAI's: what the judge learns of them, and whose trouble each of their errors is."""

import json
import os
from functools import cache

import pytest

from tests.dispatch.storeless import asking, dispatch, number_of
from tests.fake_claude import replies
from tests.fake_claude.replies import Error, Said
from tests.fake_openai import servers
from traitgraph import Failed, JudgeIdentity, Refused, Scored
from traitgraph.judges.llm.memory import ServerMemory
from traitgraph.judges.llm.prices import Price
from traitgraph.judges.llm.stand_ins import is_same_model
from traitgraph.judges.openai import client
from traitgraph.judges.openai.endpoint import Endpoint
from traitgraph.judges.openai.judge import OpenAiJudge
from traitgraph.judges.protocol import WritingRequest

OWN_PRICE = {"tiny": Price(input=1, output=10, cache_read=1, cache_write=1)}
# Building a client takes longer than most of these tests.
connect_once = cache(client.connect)


@pytest.fixture
def new_run(openai, tmp_path, monkeypatch):
    """Builds a judge as a new command would: it knows only what earlier ones have kept on disk."""
    monkeypatch.setattr(client, "connect", connect_once)
    openai.local = True

    def build(model="tiny", *, seller=None, limit=None, **identity):
        endpoint = Endpoint(base_url=openai.url, api_key=openai.key)
        vars(endpoint)["seller"] = seller
        memory = ServerMemory(tmp_path / "servers", openai.url)
        return OpenAiJudge(JudgeIdentity(kind="openai", model=model, **identity), endpoint, OWN_PRICE, limit, memory)

    return build


@pytest.mark.parametrize("style", ["field", "tags", "chunks", "unseen", "only in the total"])
def test_a_model_that_thinks_costs_one_cut_off_answer_ever(new_run, openai, style):
    openai.thinking_tokens, openai.thinking_style = 3000, style
    assert (dispatch(new_run(), 4).scored, len(openai.requests)) == (4, 5)
    assert (dispatch(new_run(), 2).scored, len(openai.requests)) == (2, 7)


def test_a_model_that_thinks_long_gets_more_room_which_is_kept_only_if_it_helps(new_run, openai):
    openai.thinking_tokens = 10**6
    done = dispatch(new_run(), 20)
    assert (10 <= len(openai.requests) <= 12, "Raise the setting max_output_tokens" in done.cause) == (True, True)
    assert new_run().max_tokens(asking()) < 10_000

    openai.thinking_tokens = 15_000
    openai.requests.clear()
    assert (dispatch(new_run(), 12).scored, len(openai.requests)) == (12, 1 + 12)
    assert new_run().max_tokens(asking()) > 20_000


def test_a_limit_that_the_user_set_is_not_raised(new_run, openai):
    openai.thinking_tokens = 3000
    answer = new_run(limit=500).judge(asking())
    assert (answer.resend, "cut off at 500 tokens" in answer.cause) == (False, True)


@pytest.mark.parametrize("rule", [servers.limits_output_to(4096), servers.counts_the_limit_against_a_context_of(8192)])
def test_the_room_for_thinking_shrinks_to_what_the_server_allows(new_run, openai, rule):
    openai.thinking_tokens, openai.refuses = 2500, rule
    assert dispatch(new_run(), 2).scored == 2
    assert {"max_tokens", "max_completion_tokens"} <= openai.bodies[-1].keys()
    assert 3000 < new_run().max_tokens(asking()) <= 4096


def test_a_limit_of_the_users_that_is_too_high_stops_the_run_and_is_not_dropped(new_run, openai):
    openai.refuses = servers.limits_output_to(4096)
    answer = new_run(limit=9000).judge(asking())
    assert (answer.remedy, "lower the setting max_output_tokens" in answer.cause, openai.requests) == ("stop", True, [])


@pytest.mark.parametrize(("style", "tokens"), [("only in the total", 3000), ("on top", 3000), ("on top", 20_000)])
def test_hidden_thinking_is_paid_for_and_counts_against_the_ceiling(new_run, openai, style, tokens):
    openai.local, openai.thinking_tokens, openai.thinking_style = False, tokens, style
    done = dispatch(new_run("gpt-5-mini"), 50, cap=0.1)
    assert (done.stopped, done.cost) == ("budget", pytest.approx(openai.billed_usd))
    assert 0.03 < openai.billed_usd <= 0.1


@pytest.mark.parametrize(("formats", "taken"), [(["json_object"], {"type": "json_object"}), (["text"], None)])
def test_a_server_that_takes_no_schema_is_asked_for_plain_json_from_then_on(new_run, openai, caplog, formats, taken):
    openai.refuses = servers.takes_formats(*formats)
    assert dispatch(new_run(), 3).scored == 3
    assert caplog.text.count("asked for plain JSON") == 1
    openai.bodies.clear()

    assert isinstance(new_run().judge(asking()), Scored)
    openai.queue(replies.text('{"title": 3}'))
    schema = {"type": "object", "properties": {"title": {"type": "string"}}}
    assert isinstance(new_run().judge(WritingRequest(instructions="In JSON.", text="Hi.", schema=schema)), Failed)
    assert [body.get("response_format") for body in openai.bodies] == [taken, taken]


def test_a_lesson_is_not_drawn_from_rejections_alone(new_run, openai):
    openai.queue(*[Error(400, "This message breaks the schema.")] * 5)
    judge = new_run()
    assert judge.judge(asking()).remedy == "skip"
    assert judge.parameters(asking())["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize("damage", ["a month old", "torn", "no limit"])
def test_an_old_or_damaged_lesson_is_learned_again(new_run, openai, tmp_path, damage):
    openai.refuses = servers.takes_formats("json_object")
    new_run().judge(asking())
    (file,) = tmp_path.glob("servers/*.json")
    assert openai.url not in file.name + file.read_text()
    if damage == "a month old":
        os.utime(file, (0, file.stat().st_mtime - 31 * 24 * 3600))
    else:
        file.write_text("{" if damage == "torn" else json.dumps({"format": "json", "fields": []}))
    assert new_run().parameters(asking())["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize("forbidden", ["max_tokens", "max_completion_tokens"])
def test_the_limit_goes_under_the_name_that_the_server_takes(new_run, openai, forbidden):
    openai.refuses = servers.forbids_fields("store", forbidden)
    assert isinstance(new_run().judge(asking()), Scored)
    (other,) = {"max_tokens", "max_completion_tokens"} - {forbidden}
    assert new_run().parameters(asking()).keys() == {"model", "messages", "response_format", other}


def test_a_server_that_takes_neither_name_is_never_called_without_a_limit(new_run, openai):
    openai.refuses = servers.forbids_fields("max_tokens", "max_completion_tokens")
    assert (new_run().judge(asking()).remedy, openai.requests) == ("skip", [])


def test_a_server_that_ignores_the_limit_is_sent_its_other_name_too(new_run, openai):
    openai.limit_names, openai.thinking_tokens = ("max_completion_tokens",), 9000
    new_run(seller="openrouter").judge(asking())
    new_run(seller="openrouter").judge(asking())
    assert ["max_completion_tokens" in body for body in openai.bodies] == [False, True]


@pytest.mark.parametrize(
    "listed", [("max_tokens", "json_schema"), ("max_completion_tokens", "json_schema"), ("max_tokens", "json_object")]
)
def test_openrouter_is_sent_what_the_models_providers_list(new_run, openai, listed):
    openai.refuses = servers.openrouter_providers_list(*listed)
    assert isinstance(new_run(seller="openrouter").judge(asking()), Scored)
    body = new_run(seller="openrouter").parameters(asking())
    assert (listed[0] in body, body["response_format"]["type"], "provider" in body) == (True, listed[1], True)


def test_when_no_provider_takes_a_setting_the_advice_is_not_about_the_models_name(new_run, openai):
    openai.refuses = servers.openrouter_providers_list("max_tokens", "json_schema")
    answer = new_run(seller="openrouter", temperature=0.0).judge(asking())
    assert (answer.remedy, "temperature" in answer.cause, "model's name" in answer.cause) == ("stop", True, False)


@pytest.mark.parametrize(
    "reply",
    [
        servers.blocked_by_gemini(),
        servers.flagged_by_openrouter(),
        servers.inside_a_200(servers.flagged_by_openrouter()),
        servers.over_the_tokens_of_a_minute(limit=30_000, requested=30_020),
    ],
    ids=["gemini", "moderation", "moderation in a 200", "tokens a minute"],
)
def test_a_block_on_one_input_is_that_messages_refusal(new_run, openai, reply):
    openai.script = lambda seen: reply if number_of(seen) < 4 else None
    done = dispatch(new_run(), 6, concurrency=1)
    assert (done.stopped, done.last_words, len(openai.requests)) == (None, {"Refused": 4, "Scored": 2}, 6)
    refusal = done.exchanges[0].answer
    assert (refusal.receipt.model, servers.PRIVATE_WORDS in refusal.cause) == ("tiny", False)
    assert refusal.receipt.cost_usd == (pytest.approx(0.009) if reply == servers.blocked_by_gemini() else 0)


@pytest.mark.parametrize(
    ("reply", "remedy", "wait", "maybe_billed"),
    [
        (servers.in_flight_budget(2), "slow down", 2, False),
        (servers.inside_a_200(servers.in_flight_budget(None)), "slow down", None, False),
        (servers.inside_a_200(Error(429, "Busy upstream.")), "slow down", None, False),
        (servers.inside_a_200(Error(502, "Broke off."), usage={"prompt_tokens": 9}), "retry", None, True),
        (servers.inside_a_200(Error(402, "No credits.")), "stop", None, False),
        (Error(403, "Key limit exceeded."), "stop", None, False),
    ],
)
def test_a_passing_limit_is_told_from_a_lasting_one(new_run, openai, reply, remedy, wait, maybe_billed):
    openai.queue(reply)
    answer = new_run().judge(asking())
    assert (answer.remedy, answer.wait, answer.maybe_billed) == (remedy, wait, maybe_billed)


def test_a_block_after_the_model_has_begun_is_paid_for(new_run, openai):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100}
    openai.queue(servers.inside_a_200(servers.flagged_by_openrouter(), usage=usage))
    answer = new_run().judge(asking())
    assert (type(answer), answer.receipt.cost_usd) == (Refused, pytest.approx(0.002))


@pytest.mark.parametrize(
    ("reply", "way_round"),
    [
        (servers.litellm_budget_spent(), "raise the budget"),
        (servers.over_the_tokens_of_a_minute(limit=6000, requested=9000), "lower max_output_tokens"),
        (replies.no_retention(), "opt in"),
    ],
)
def test_what_no_message_could_get_past_stops_the_run_at_once(new_run, openai, reply, way_round):
    openai.script = lambda seen: reply
    done = dispatch(new_run(), 20)
    assert (done.stopped, way_round in done.cause, len(openai.requests)) == ("judge", True, 1)


@pytest.mark.parametrize(
    ("spare", "said"), [(-10, "cut the prompt"), (10, "dropped a part of the prompt"), (900, None)]
)
def test_ollama_is_asked_its_context_so_that_even_a_small_loss_gives_no_score(new_run, openai, spare, said):
    openai.ollama_context = new_run().judge(asking()).receipt.input_tokens + spare
    answer = new_run().judge(asking())
    assert said in answer.cause if said else isinstance(answer, Scored)


def test_a_temperature_is_sent_only_when_set_and_never_dropped(new_run, openai):
    assert "temperature" not in new_run().parameters(asking())
    assert new_run(temperature=0.0).parameters(asking())["temperature"] == 0
    openai.local = False
    answer = new_run("gpt-6-luna", temperature=0.0).judge(asking())
    assert (answer.remedy, "change the setting temperature" in answer.cause, len(openai.bodies)) == ("stop", True, 1)
    openai.rejected.clear()


def test_a_dearer_model_that_answers_in_anothers_place_is_held_to_the_ceiling(new_run, openai, caplog):
    openai.local, openai.thinking_tokens = False, 5000
    openai.queue(Said(model="gpt-5"))
    first = new_run("gpt-5-mini").judge(asking()).receipt
    assert (first.model, first.asked_model, first.cost_usd) == ("gpt-5", "gpt-5-mini", pytest.approx(openai.billed_usd))
    assert "answers with gpt-5, and not gpt-5-mini" in caplog.text
    assert new_run("gpt-5-mini").ceiling(asking()) == new_run("gpt-5").ceiling(asking())


def test_the_users_price_for_a_name_of_their_own_stands(new_run, openai):
    openai.script = lambda seen: Said(model="weights.gguf")
    done = dispatch(new_run(), 2, cap=1)
    assert (done.scored, done.cost > 0, done.exchanges[0].answer.receipt.model) == (2, True, "weights.gguf")


@pytest.mark.parametrize(
    ("asked", "replied", "same"),
    [
        ("gpt-5-mini", "gpt-5-mini-2025-08-07", True),
        ("qwen3", "qwen3:latest", True),
        ("mistral-small-latest", "mistral-small-2506", True),
        ("anthropic/claude-haiku-4.5", "anthropic/claude-4.5-haiku-20251001", True),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5-20251001", True),
        ("gpt-5-mini", "gpt-5", False),
        ("qwen3:4b", "qwen3:8b", False),
        ("deepseek-v3", "deepseek-v4", False),
        ("claude-opus-4-5", "claude-opus-5-4", False),
    ],
)
def test_a_sellers_spelling_is_not_another_model(asked, replied, same):
    assert is_same_model(asked, replied) == same
