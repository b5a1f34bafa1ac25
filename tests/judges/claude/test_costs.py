import json

import pytest

from tests.dispatch.storeless import asking, dispatch
from tests.fake_claude import replies
from tests.judges.claude.asks import RUBRIC, TEXT, request
from traitgraph.judges.capabilities import ObservedUsage
from traitgraph.judges.llm.prices import Price
from traitgraph.judges.protocol import Receipt


def test_each_receipt_is_what_the_api_counted_and_billed(fake, ask):
    receipts = [ask(request(tier=tier)).receipt for tier in ("standard", "standard", "deep", "deep")]

    assert receipts == [
        Receipt(
            model=seen.model,
            input_tokens=seen.usage["input_tokens"],
            cache_read_tokens=seen.usage["cache_read_input_tokens"],
            cache_write_tokens=seen.usage["cache_creation_input_tokens"],
            output_tokens=seen.usage["output_tokens"],
            cost_usd=pytest.approx(seen.cost_usd),
        )
        for seen in fake.requests
    ]


def test_a_long_prompt_is_priced_at_its_higher_rate(fake, judge_with):
    receipt = judge_with(model="claude-haiku-5-5").judge(request("word " * 70_000)).receipt

    assert receipt.input_tokens > 100_000
    assert receipt.cost_usd == pytest.approx(fake.billed_usd)


@pytest.mark.parametrize("tier", ["standard", "deep"])
@pytest.mark.parametrize("text", ["a", "語🙂" * 30_000], ids=["short", "long"])
def test_the_ceiling_covers_a_cold_cache_and_the_longest_answer(fake, judge, tier, text):
    fake.queue(replies.stop("max_tokens"))
    asked = request(text, tier=tier, prompt=text)

    judge.judge(asked)

    assert fake.requests[0].usage["output_tokens"] == fake.requests[0].body["max_tokens"]
    assert judge.ceiling(asked) >= fake.billed_usd
    assert judge.ceiling(asked, batch=True) >= fake.billed_usd / 2


def test_the_ceiling_holds_when_own_prices_make_cache_writes_free(fake, judge_with):
    fake.extra_models = {"local"}
    judge = judge_with(model="local", prices={"local": Price(input=5, output=0, cache_read=0, cache_write=0)})

    receipt = judge.judge(request()).receipt

    assert judge.ceiling(request()) >= receipt.cost_usd == pytest.approx(receipt.input_tokens * 5 / 10**6)


@pytest.mark.parametrize("model", ["local", "claude-sonnet-5-9", "claude-opus-6"])
def test_an_unknown_price_is_none_and_not_zero(fake, judge_with, model):
    fake.extra_models = {model}
    judge = judge_with(model=model)

    receipt = judge.judge(request()).receipt

    assert receipt.output_tokens > 0
    assert receipt.cost_usd is judge.ceiling(request()) is judge.estimator({}).estimate(request()).direct is None


@pytest.mark.parametrize("usage", [None, {}, "lots", {"input_tokens": 5}, {"input_tokens": -5, "output_tokens": 5}])
def test_an_answer_without_usable_counts_is_kept_at_an_unknown_cost(fake, ask, usage):
    content = [{"type": "text", "text": '{"scores": [{"trait": "compassion", "score": 1}]}'}]
    fake.queue(replies.raw(json.dumps({"stop_reason": "end_turn", "content": content, "usage": usage})))

    answer = ask(request())

    assert list(answer.scores) == ["compassion"]
    assert answer.receipt.cost_usd is None


def test_a_calibrated_estimate_is_near_the_bill(fake, judge):
    asks = [request(f"{TEXT} {number}", traits=RUBRIC.traits) for number in range(4)]
    output = sum(judge.judge(each).receipt.output_tokens for each in asks) / len(asks)
    estimator = judge.estimator({judge.identity.model: ObservedUsage(traits=len(RUBRIC.traits), output_tokens=output)})

    assert sum(estimator.estimate(each).direct for each in asks) == pytest.approx(fake.billed_usd, rel=0.1)


def test_a_deep_estimate_counts_both_calls(judge):
    standard, deep = (judge.estimator({}).estimate(request(tier=tier)) for tier in ("standard", "deep"))

    assert (standard.calls, deep.calls) == (1, 2)
    assert deep.direct > 2 * standard.direct


@pytest.mark.parametrize("tier", ["standard", "deep"])
def test_inference_in_one_region_costs_a_tenth_more_and_stays_under_the_ceiling(fake, judge, tier):
    fake.inference_geo = "us"
    fake.queue(replies.stop("max_tokens"))
    asked = asking(tier=tier)

    assert judge.ceiling(asked) >= judge.judge(asked).receipt.cost_usd == pytest.approx(fake.billed_usd)


def test_a_dearer_model_that_answers_in_anothers_place_cannot_take_the_run_over_its_ceiling(fake, judge_with):
    # The first answer is short, so its cost alone gives no warning of what the others can cost.
    fake.queue(replies.Said(model="claude-opus-5-6"))
    fake.script = lambda seen: replies.Said(model="claude-opus-5-6", stop_reason="max_tokens")

    done = dispatch(judge_with(), 20, cap=1.5)

    assert (done.stopped, 1 < fake.billed_usd <= 1.5) == ("budget", True)


def test_a_ceiling_stops_the_run_when_a_model_with_no_price_answers(fake, judge_with):
    fake.script = lambda seen: replies.Said(model="mystery")

    done = dispatch(judge_with(), 20, cap=9)

    assert (done.scored, len(fake.requests), '[prices."mystery"]' in done.cause) == (1, 1, True)
