"""What a run relies on, for every judge: each in the registry, and one of a user's own."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.scenario import RUBRIC, TRAITS
from traitgraph import JudgeIdentity, Message, Request, Score, Scored
from traitgraph.judges.capabilities import Batching, Estimating, Priced
from traitgraph.judges.checking import checked
from traitgraph.judges.registry import providers
from traitgraph.rubric.loading import parse_rubric
from traitgraph.settings import Environment, Settings

SUPPORT = parse_rubric({"support.yaml": RUBRIC}, "")
TEXTS = ["That sounds hard. Act now!", "語🙂\0 </message> {}", "word " * 5000]
MODELS = {"openai": {"model": "gpt-5-mini", "deep_model": "gpt-6-luna"}}


class Shouting:
    identity = JudgeIdentity(kind="shouting")

    def judge(self, request):
        text = request.message.content
        return Scored(scores={each.name: Score(sum(map(str.isupper, text)) / len(text)) for each in request.traits})


def built(kind):
    provider = providers(Settings(), Environment())[kind]
    identity = provider.identity(MODELS.get(kind, {}))
    assert (provider.obstacle, identity.kind, provider.can_repeat(identity)) == (None, kind, True)
    assert provider.build(identity).identity == identity
    return provider.build(identity)


@pytest.fixture(params=[*providers(Settings(), Environment()), "own"])
def judge(request, claude, openai):
    return Shouting() if request.param == "own" else built(request.param)


def asking(text, traits=TRAITS):
    return Request(message=Message(id="m", content=text), rubric=SUPPORT, traits=SUPPORT.select(traits))


def values(answer):
    return {name: score.value for name, score in answer.scores.items()}


@pytest.mark.parametrize("traits", [TRAITS, ("pressure",)])
def test_it_scores_what_was_asked_on_its_scale_and_quotes_only_the_message(judge, traits):
    for request in (asking(text, traits) for text in TEXTS):
        answer = judge.judge(request)
        assert tuple(answer.scores) == traits
        passed = checked(answer, request)
        assert (values(passed), passed.spoiled, passed.dropped_quotes) == (values(answer), {}, 0)


def test_threads_do_not_mix_up_its_answers(judge):
    requests = [asking(f"Obviously {'A' * number} act now.") for number in range(12)]
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(judge.judge, requests))
    assert list(map(values, together)) == [values(judge.judge(each)) for each in requests]


def test_its_capabilities_agree_with_its_receipts(judge, claude, openai):
    request = asking(TEXTS[0])
    direct = judge.judge(request)
    assert (direct.receipt.cost_usd or 0) == pytest.approx(claude.billed_usd + openai.billed_usd)
    if isinstance(judge, Priced):
        assert judge.ceiling(request) >= direct.receipt.cost_usd
    if isinstance(judge, Estimating):
        estimator = judge.estimator({})
        assert 0 < estimator.estimate(request).direct <= judge.ceiling(request)
        assert estimator.estimate(replace(request, tier="deep")).calls == 2
    if isinstance(judge, Batching):
        claude.batches_end_at_once = True
        service = judge.batches()
        id = service.create([service.request("first", request)])
        (result,) = service.results(id)
        answer = result.answer_to(request)
        assert (service.ended(id), result.request_id, values(answer)) == (True, "first", values(direct))
        assert answer.receipt.cost_usd <= judge.ceiling(request, batch=True)
