import socket

import pytest

from tests.fake_claude import FakeClaude, replies
from tests.judges.claude.asks import request
from traitgraph.judges.protocol import FREE, Failed, Unavailable

both_tiers = pytest.mark.parametrize("tier", ["standard", "deep"])


@pytest.mark.parametrize(
    ("reply", "remedy", "wait", "maybe_billed"),
    [
        (replies.error(429, retry_after=7), "slow down", 7, False),
        (replies.error(429, retry_after="inf"), "slow down", None, False),
        (replies.error(429, retry_after="soon"), "slow down", None, False),
        (replies.error(529), "slow down", None, False),
        (replies.error(408), "retry", None, False),
        (replies.error(409), "retry", None, False),
        (replies.error(500), "retry", None, False),
        (replies.error(503, retry_after=2), "retry", 2, False),
        (replies.error(504), "retry", None, True),
        (replies.error(400), "skip", None, False),
        (replies.error(422), "skip", None, False),
        (replies.error(401), "stop", None, False),
        (replies.error(402), "stop", None, False),
        (replies.error(403), "stop", None, False),
        (replies.error(404), "stop", None, False),
        (replies.spend_cap(), "stop", None, False),
        (replies.no_credit(), "stop", None, False),
        (replies.usage_limit(), "stop", None, False),
        (replies.Error(400, "On hold.", "organization_on_hold"), "stop", None, False),
    ],
)
def test_an_error_names_its_remedy_and_the_sdk_does_not_retry(fake, ask, reply, remedy, wait, maybe_billed):
    fake.queue(reply)

    answer = ask(request())

    assert (answer.remedy, answer.wait, answer.maybe_billed) == (remedy, wait, maybe_billed)
    assert reply.message in answer.cause
    assert len(fake.requests) == 1


@both_tiers
@pytest.mark.parametrize(
    "reply",
    [
        replies.drop(),
        replies.stream_cut(),
        replies.stream_cut(clean=False),
        replies.unrelated_json(),
        replies.raw("<html>Sign in</html>", "text/html"),
        replies.raw("{half"),
        replies.raw("[]"),
        replies.raw('{"stop_reason": "end_turn", "content": "plain"}'),
        replies.raw('event: message_stop\ndata: {"type": "message_stop"}\n\n', "text/event-stream"),
        replies.raw("event: message_start\ndata: {half\n\n", "text/event-stream"),
    ],
)
def test_a_response_that_is_not_a_whole_message_is_retried_and_may_be_billed(fake, ask, reply, tier):
    fake.queue(reply)

    answer = ask(request(tier=tier))

    assert isinstance(answer, Unavailable)
    assert (answer.remedy, answer.maybe_billed) == ("retry", True)


@both_tiers
def test_a_call_that_hangs_times_out(judge_with, tier):
    # A server of its own, so that a request which is read late cannot land in the next test.
    with FakeClaude() as slow:
        slow.queue(replies.hang())
        answer = judge_with(base_url=slow.url, timeout=0.2).judge(request(tier=tier))

    assert answer == Unavailable(cause="the API did not answer in time", maybe_billed=True)


def test_an_overload_in_mid_stream_slows_the_run_and_may_be_billed(fake, ask):
    fake.queue(replies.stream_error())

    answer = ask(request(tier="deep"))

    assert (answer.remedy, answer.maybe_billed) == ("slow down", True)
    assert "overloaded_error" in answer.cause


def test_a_refused_connection_is_free_and_names_the_host(judge_with):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{deaf.getsockname()[1]}"
        answer = judge_with(base_url=f"http://{host}", timeout=1).judge(request())

    assert (answer.remedy, answer.maybe_billed) == ("retry", False)
    assert "cannot connect" in answer.cause and host in answer.cause


def test_a_message_too_long_for_the_model_fails_alone(judge_with):
    answer = judge_with(model="claude-haiku-4-5").judge(request("word " * 150_000))

    assert isinstance(answer, Failed) and "too long" in answer.cause
    assert answer.receipt == FREE


def test_a_body_too_large_fails_alone(fake, ask):
    fake.queue(replies.error(413))

    assert isinstance(ask(request()), Failed)


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ({"api_key": "a-wrong-dummy"}, "ANTHROPIC_API_KEY"),
        ({"api_key": None}, "ANTHROPIC_API_KEY"),
        ({"api_key": ""}, "ANTHROPIC_API_KEY"),
        ({"api_key": "dummy\non-two-lines"}, "ANTHROPIC_API_KEY"),
        ({"api_key": "“dummy”"}, "ANTHROPIC_API_KEY"),
        ({"base_url": "127.0.0.1"}, "ANTHROPIC_BASE_URL"),
        ({"base_url": "http://127.0.0.1:port"}, "ANTHROPIC_BASE_URL"),
        ({"model": "claude-sonet"}, "model's name"),
    ],
)
def test_a_wrong_setting_stops_the_run_and_is_named(fake, judge_with, setting, advice):
    answer = judge_with(**setting).judge(request())

    assert (answer.remedy, answer.maybe_billed) == ("stop", False)
    assert advice in answer.cause and "dummy" not in answer.cause
    assert fake.requests == []
