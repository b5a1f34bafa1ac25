"""One call at a time, through the real SDK: what is sent, and what each response comes to."""

import json

import pytest

from tests.fake_claude import replies
from tests.fake_claude.replies import Error, Said
from tests.fake_openai.rules import RATES
from tests.judges.claude.asks import PAIR, RUBRIC, request
from tests.scenario import RUBRIC as SMALL
from traitgraph import Failed, JudgeIdentity, Refused, Scored
from traitgraph.judges.openai.context_window import was_cut
from traitgraph.judges.openai.endpoint import Endpoint
from traitgraph.judges.openai.judge import OpenAiJudge
from traitgraph.judges.protocol import Assessed, Receipt, Unavailable
from traitgraph.rubric.loading import parse_rubric

LLAMA_CPP_TOO_LONG = "request (9000 tokens) exceeds the available context size (4096 tokens); n_ctx: 4096"
VLLM_TOO_LONG = "'max_tokens' is too large. This model's maximum context length is 16384 tokens"


@pytest.fixture
def judge_with(openai):
    def build(model="gpt-5-mini", *, deep_model=None, effort=None, limit=None, **endpoint):
        identity = JudgeIdentity(kind="openai", model=model, deep_model=deep_model, effort=effort)
        return OpenAiJudge(identity, Endpoint(**{"base_url": openai.url, "api_key": openai.key, **endpoint}), {}, limit)

    return build


@pytest.fixture
def local(judge_with, openai):
    openai.local = True
    return judge_with("tiny", api_key=None)


def schema_in(body):
    return body["response_format"]["json_schema"]["schema"]


def parts(schema):
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("prefixItems", ()), *schema.get("anyOf", ())]
    for each in inner + ([schema["items"]] if "items" in schema else []):
        yield from parts(each)


def test_openai_is_told_to_keep_nothing_and_gets_one_schema_whatever_is_asked(judge_with, openai):
    judge = judge_with()
    answers = [judge.judge(request(traits=traits)) for traits in (PAIR, tuple(RUBRIC.traits))]
    two, twelve = openai.bodies
    assert (two["store"], "reasoning_effort" in two, schema_in(two)) == (False, False, schema_in(twelve))
    assert all("maxItems" in each for each in parts(schema_in(two)) if each.get("type") == "array")
    assert (answers[0].receipt.cache_read_tokens, answers[1].receipt.cache_read_tokens > 5000) == (0, True)
    assert sum(each.receipt.cost_usd for each in answers) == pytest.approx(openai.billed_usd)


def test_a_model_with_explicit_caching_has_the_rubric_marked(judge_with, openai):
    assert isinstance(judge_with("gpt-6-luna", effort="low").judge(request()), Scored)
    (body,) = openai.bodies
    assert body["messages"][0]["content"][0]["prompt_cache_breakpoint"] == {"mode": "explicit"}
    assert body["reasoning_effort"] == "low"


def test_openrouter_must_keep_the_schema_and_has_its_own_prices(judge_with):
    judge = judge_with("openai/gpt-5-mini", base_url="https://openrouter.ai/api/v1")
    assert judge.parameters(request())["provider"] == {"require_parameters": True}
    assert judge.prices.cost(Receipt(model="openai/gpt-5-mini", output_tokens=10**6)) == pytest.approx(2)


def test_a_local_server_needs_no_key_and_leaves_a_model_no_room_to_loop(local, openai):
    answer = local.judge(request())
    assert (tuple(answer.scores), answer.receipt.cost_usd) == (PAIR, None)
    schema = schema_in(openai.bodies[0])
    assert all("enum" in each or "maxLength" in each for each in parts(schema) if each.get("type") == "string")
    assert all("maxItems" in each for each in parts(schema) if each.get("type") == "array")
    entries = [each["properties"] for each in schema["properties"]["scores"]["prefixItems"]]
    assert [each["trait"]["enum"] for each in entries] == [[name] for name in PAIR]


@pytest.mark.parametrize("scale", ["{min: 0, max: 1}", "{min: -5, max: 5, step: 1}", "{min: 0, max: 1001, step: 1}"])
def test_every_score_that_the_schema_offers_is_on_the_scale(local, scale):
    rubric = parse_rubric({"a.yaml": SMALL.replace("weight: 1", f"scale: {scale}")}, "")
    body = local.parameters(request(rubric=rubric, traits=["honesty"]))
    offered = schema_in(body)["properties"]["scores"]["prefixItems"][0]["properties"]["score"]["enum"]
    on = rubric.traits["honesty"].scale
    assert (all(map(on.holds, offered)), offered[0], offered[-1], len(offered) < 110) == (True, on.min, on.max, True)


def test_the_output_limit_follows_the_traits_asked(local, judge_with):
    one, two, twelve = (local.max_tokens(request(traits=each)) for each in (PAIR[:1], PAIR, tuple(RUBRIC.traits)))
    assert 500 < one < two < 2000 < twelve < 8000
    assert judge_with("tiny", effort="high").max_tokens(request()) > two + 10_000
    assert judge_with("tiny", limit=77).max_tokens(request()) == 77


def test_what_a_server_rejects_is_left_out_from_then_on(judge_with, openai, monkeypatch):
    monkeypatch.setitem(RATES, "renamed", (0, 0, 0))
    judge = judge_with("renamed")
    assert [type(judge.judge(request())) for _ in range(2)] == [Scored, Scored]
    assert (len(openai.rejected), len(openai.requests)) == (2, 2)
    assert "maxItems" in json.dumps(openai.bodies[-1])
    openai.rejected.clear()


def test_a_server_that_rejects_every_format_is_not_asked_for_ever(local, openai):
    openai.script = lambda seen: Error(400, "response_format is not supported")
    assert local.judge(request()) == Unavailable(
        cause="the API answered 400: response_format is not supported", remedy="skip"
    )
    assert len(openai.requests) == 5


def test_the_deep_model_writes_prose_with_no_schema_and_no_effort(judge_with, openai):
    answer = judge_with(deep_model="gpt-4o-mini", effort="low").judge(request(tier="deep"))
    assert (type(answer), answer.receipt.model, openai.requests[0].wants_report) == (Assessed, "gpt-4o-mini", True)


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        (replies.refusal(), Refused, "declined"),
        (replies.stop("content_filter"), Refused, "content filter"),
        (Error(400, "Filtered.", "content_filter"), Refused, "content_filter"),
        (replies.stop("max_tokens"), Failed, "Raise the setting max_output_tokens"),
        (replies.stop("length"), Failed, "context filled up. Raise the server's context size"),
        (replies.stop("tool_calls"), Failed, "stopped early (tool_calls)"),
        (replies.text("<think>{} and so"), Failed, "empty"),
        (Error(400, "Too long.", "context_length_exceeded"), Failed, "too long for its context. Raise"),
        (Error(400, VLLM_TOO_LONG), Failed, "context of 16,384 tokens"),
        (Error(400, LLAMA_CPP_TOO_LONG), Failed, "context of 4,096 tokens"),
    ],
)
def test_an_answer_that_is_not_whole_is_no_score(local, openai, reply, kind, words):
    openai.queue(reply)
    answer = local.judge(request())
    assert (type(answer), words in answer.cause, len(openai.requests)) == (kind, True, 1), answer


def test_reasoning_left_in_the_answer_is_skipped(local, openai):
    scores = {"scores": [{"trait": "compassion", "score": 0.5}]}
    openai.queue(replies.text(f"<think>Is it {{0.9}}?</think>\n{json.dumps(scores)}"))
    assert local.judge(request()).scores["compassion"].value == 0.5


@pytest.mark.parametrize(
    ("reply", "remedy", "maybe_billed", "wait"),
    [
        (replies.error(429, retry_after=3), "slow down", False, 3),
        (replies.error(503), "slow down", False, None),
        (Error(429, "You exceeded your quota.", "insufficient_quota"), "stop", False, None),
        (Error(400, "Unsupported parameter: 'reasoning_effort'"), "stop", False, None),
        *((replies.error(status), "stop", False, None) for status in (401, 402, 403, 404)),
        (replies.error(500), "retry", False, None),
        (replies.error(400), "skip", False, None),
        (replies.drop(), "retry", True, None),
        (replies.hang(), "retry", True, None),
        (Said(stop_reason="error"), "retry", True, None),
        (replies.unrelated_json(), "retry", True, None),
        (replies.raw("<html>", "text/html"), "retry", True, None),
        (replies.raw('{"choices": [{"finish_reason": "stop"}]}'), "retry", True, None),
    ],
)
def test_trouble_is_told_apart_and_the_sdk_retries_nothing(judge_with, openai, reply, remedy, maybe_billed, wait):
    openai.queue(reply)
    answer = judge_with(timeout=1 if reply == replies.hang() else 60).judge(request())
    assert (answer.remedy, answer.maybe_billed, answer.wait, len(openai.requests)) == (remedy, maybe_billed, wait, 1)


@pytest.mark.parametrize(
    ("given", "named"), [({"base_url": "127.0.0.1/v1"}, "OPENAI_BASE_URL"), ({"api_key": "sk-\n1"}, "OPENAI_API_KEY")]
)
def test_a_bad_setting_is_named_before_anything_is_sent(judge_with, openai, given, named):
    answer = judge_with(**given).judge(request())
    assert (answer.remedy, named in answer.cause, "sk-" in answer.cause, openai.bodies) == ("stop", True, False, [])


def test_a_message_that_the_server_cut_fails_alone(local, openai):
    openai.cuts_prompt_to = 12_000
    cut = local.judge(request("many more words " * 5000))
    assert (type(cut), cut.receipt.input_tokens) == (Failed, 12_000)
    assert "cut the prompt to 12,000 tokens" in cut.cause
    assert isinstance(local.judge(request()), Scored)


def test_a_context_too_small_for_the_rubric_stops_the_run_at_the_next_call(local, openai):
    openai.cuts_prompt_to = 4096
    first, second = (local.judge(request()) for _ in range(2))
    assert (type(first), second.remedy, "OLLAMA_CONTEXT_LENGTH" in second.cause) == (Failed, "stop", True)
    assert len(openai.requests) == 1


@pytest.mark.parametrize(
    ("turn", "tokens", "cut"),
    [
        ("Yes, it left on Monday. " * 700, 4900, False),
        ("Yes, it left on Monday. " * 700, 4096, True),
        ("Yes, it left on Monday. " * 585, 4096, False),
        ("-" * 50_000, 900, False),
        ("注文は月曜日に発送されました" * 1000, 4096, True),
    ],
    ids=["whole", "slightly cut", "exactly fitting", "long tokens", "no spaces"],
)
def test_a_cut_is_told_from_a_frugal_tokenizer(turn, tokens, cut):
    assert was_cut("", turn, tokens) == cut


def test_a_server_that_counts_no_tokens_gives_scores_at_an_unknown_cost(judge_with, openai):
    content = json.dumps({"scores": [{"trait": "compassion", "score": 1}]})
    openai.queue(replies.raw(json.dumps({"choices": [{"finish_reason": "stop", "message": {"content": content}}]})))
    answer = judge_with().judge(request())
    assert (list(answer.scores), answer.receipt) == (["compassion"], Receipt(model="gpt-5-mini"))
