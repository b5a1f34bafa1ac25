from datetime import timedelta

import anthropic
import pytest

from tests.fake_claude import Batch, FakeClaude, replies
from tests.judges.claude.asks import request, values
from traitgraph.judges.capabilities import BatchTrouble, ListedBatch
from traitgraph.judges.claude.batches import Batches
from traitgraph.judges.protocol import FREE, Assessed, Failed, Refused


@pytest.fixture
def batches(judge):
    return Batches(judge)


def submit(judge, *asks):
    bodies = [{"custom_id": str(number), "params": judge.parameters(each)} for number, each in enumerate(asks)]
    return Batches(judge).create(bodies)


def collect(batches, id, asks):
    results = sorted(batches.results(id), key=lambda result: int(result.request_id))
    return [result.answer_to(each) for result, each in zip(results, asks, strict=True)]


def test_a_batch_gives_the_scores_of_direct_calls_at_half_the_price(fake, judge, batches):
    asks = [request(f"Message number {number}.") for number in range(5)]
    id = submit(judge, *asks)
    assert not batches.ended(id)

    fake.end_batches()
    answers = collect(batches, id, asks)

    assert batches.ended(id)
    assert sum(answer.receipt.cost_usd for answer in answers) == pytest.approx(fake.billed_usd)
    direct = [judge.judge(each) for each in asks]
    assert [values(answer) for answer in answers] == [values(answer) for answer in direct]
    assert answers[-1].receipt.cost_usd == pytest.approx(direct[-1].receipt.cost_usd / 2)


def test_the_deep_tier_s_first_call_can_be_batched(fake, judge, batches):
    fake.batches_end_at_once = True
    deep = request(tier="deep")

    (answer,) = collect(batches, submit(judge, deep), [deep])

    assert isinstance(answer, Assessed)


@pytest.mark.parametrize(
    ("reply", "kind", "cause"),
    [
        (replies.expired(), Failed, "expired"),
        (replies.canceled(), Failed, "canceled"),
        (replies.error(529), Failed, "overloaded_error"),
        (replies.stop("max_tokens"), Failed, "cut off"),
        (replies.refusal("bio"), Refused, "bio"),
    ],
)
def test_a_bad_result_fails_alone_at_what_it_was_billed(fake, judge, batches, reply, kind, cause):
    fake.batches_end_at_once = True
    fake.queue(reply)
    asks = [request(), request("Another.")]

    bad, good = collect(batches, submit(judge, *asks), asks)

    assert isinstance(bad, kind) and cause in bad.cause
    assert bad.receipt.cost_usd == pytest.approx(fake.requests[0].cost_usd)
    assert good.scores


@pytest.mark.parametrize("reply", [replies.unrelated_json(), replies.raw('{"stop_reason": "end_turn", "content": 3}')])
def test_a_result_that_is_not_a_message_fails_at_an_unknown_cost(fake, judge, batches, reply):
    fake.batches_end_at_once = True
    fake.queue(reply)

    (answer,) = collect(batches, submit(judge, request()), [request()])

    assert isinstance(answer, Failed) and answer.receipt.cost_usd is None


def test_an_unknown_model_shows_only_in_the_results(fake, judge_with, batches):
    fake.batches_end_at_once = True

    (answer,) = collect(batches, submit(judge_with(model="claude-sonet"), request()), [request()])

    assert answer == Failed(cause="the batch gave not_found_error: model: claude-sonet", receipt=FREE)


@pytest.mark.parametrize(
    "reply", [replies.drop(), replies.error(500), replies.error(504), replies.unrelated_json(), replies.raw("{half")]
)
def test_a_creation_that_is_not_confirmed_is_unclear_and_never_repeated(fake, judge, reply):
    fake.on_batch_create = lambda batch: reply

    with pytest.raises(BatchTrouble) as caught:
        submit(judge, request())

    assert caught.value.unclear
    assert len(fake.batches) == 1


def test_a_strict_client_that_rejects_the_confirmation_leaves_the_creation_unclear(fake, judge_with):
    fake.on_batch_create = lambda batch: replies.unrelated_json()
    client = anthropic.Anthropic(api_key=fake.key, base_url=fake.url, _strict_response_validation=True)

    with pytest.raises(BatchTrouble) as caught:
        submit(judge_with(client=client), request())

    assert caught.value.unclear


@pytest.mark.parametrize("reply", [replies.no_credit(), replies.error(413), replies.error(429), replies.error(529)])
def test_a_creation_that_is_refused_is_clear(fake, judge, reply):
    fake.refuse_batch_create = reply

    with pytest.raises(BatchTrouble, match=reply.message) as caught:
        submit(judge, request())

    assert not caught.value.unclear
    assert fake.calls == ["POST /v1/messages/batches"]


def test_recent_batches_are_listed_newest_first_across_pages(fake, batches):
    old, *recent = fake.batches = [Batch(custom_ids=["a", "b"]) for _ in range(121)]
    since = old.created_at - timedelta(minutes=1)
    old.created_at -= timedelta(hours=1)

    assert list(batches.created_since(since)) == [ListedBatch(batch.id, 2, ended=False) for batch in reversed(recent)]


def test_a_batch_that_the_api_does_not_know_is_gone(batches):
    with pytest.raises(BatchTrouble) as caught:
        batches.ended("msgbatch_unknown")

    assert caught.value.gone


@pytest.mark.parametrize("reply", [replies.unrelated_json(), replies.raw("<html>Sign in</html>", "text/html")])
def test_another_server_s_page_is_not_taken_for_no_batches_or_no_results(fake, judge, batches, reply):
    fake.batches_end_at_once = True
    id = submit(judge, request())
    fake.refuse_batch_reads = reply

    with pytest.raises(BatchTrouble):
        batches.ended(id)
    with pytest.raises(BatchTrouble):
        list(batches.created_since(fake.batches[0].created_at))
    with pytest.raises(BatchTrouble):
        list(batches.results(id))


def test_the_key_does_not_follow_a_results_url_to_another_server(fake, judge, batches):
    fake.batches_end_at_once = True
    with FakeClaude() as elsewhere:
        fake.results_origin = elsewhere.url

        (answer,) = collect(batches, submit(judge, request()), [request()])

        assert answer.scores
        assert elsewhere.calls == []


def test_a_client_without_batches_says_so(fake, judge_with):
    client = anthropic.AnthropicFoundry(api_key=fake.key, base_url=fake.url)

    with pytest.raises(BatchTrouble, match="no Message Batches"):
        Batches(judge_with(client=client)).prepare()
