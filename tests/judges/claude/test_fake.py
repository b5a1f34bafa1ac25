"""The other tests mean something only if the fake is as strict as the API, and speaks as the SDK expects."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import anthropic
import pytest

from tests.fake_claude import replies
from tests.judges.claude.asks import RUBRIC, request, values

USER = {"role": "user", "content": "Hello."}
VALID = {"model": "claude-sonnet-5-6", "max_tokens": 1000, "messages": [USER]}


@pytest.fixture
def sdk(fake):
    return anthropic.Anthropic(api_key=fake.key, base_url=fake.url, max_retries=0, _strict_response_validation=True)


def with_field(schema, name="a"):
    whole = {"type": "object", "properties": {name: schema}, "required": [name], "additionalProperties": False}
    return {"output_config": {"format": {"type": "json_schema", "schema": whole}}}


def cached(*ttls):
    return {"system": [{"type": "text", "text": "Hi.", "cache_control": {"type": "ephemeral", "ttl": t}} for t in ttls]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"temperature": 0}, "temperature"),
        ({"output_format": {}}, "output_format"),
        ({"model": "claude-sonet"}, "model"),
        ({"max_tokens": 128_001}, "max_tokens"),
        ({"max_tokens": 0, **with_field({"type": "string"})}, "max_tokens"),
        ({"messages": []}, "at least one"),
        ({"messages": [{**USER, "content": " "}]}, "blank"),
        ({"messages": [{**USER, "name": "me"}]}, "name"),
        ({"messages": [USER, {"role": "assistant", "content": "{"}]}, "last turn"),
        ({"messages": [{"role": "assistant", "content": [{"type": "thinking"}]}, USER]}, "thinking"),
        ({"thinking": {"type": "disabled"}}, "thinking.type"),
        ({"tool_choice": {"type": "any"}}, "tool_choice"),
        ({"model": "claude-haiku-4-5", "output_config": {"effort": "low"}}, "effort"),
        (with_field({"type": "number", "maximum": 1}), "maximum"),
        (with_field({"type": "object"}), "additionalProperties"),
        (with_field({"type": "array", "minItems": 2}), "minItems"),
        (with_field({"$ref": "#"}), "recursive"),
        (cached(*["5m"] * 5), "at most 4"),
        (cached("5m", "1h"), "before"),
    ],
)
def test_an_invalid_request_is_refused(fake, sdk, change, cause):
    with pytest.raises((anthropic.BadRequestError, anthropic.NotFoundError), match=cause) as caught:
        sdk.messages.create(**VALID, extra_body=change)

    assert caught.value.request_id
    assert (len(fake.rejected), fake.requests) == (1, [])


def test_asking_for_reasoning_is_refused_and_billed(fake, sdk):
    reply = sdk.messages.create(**VALID, **with_field({"type": "string"}, "reasoning"))

    assert reply.stop_details.category == "reasoning_extraction"
    assert fake.billed_usd > 0


def test_a_streamed_message_equals_a_plain_one_and_both_pass_the_sdk_s_validation(sdk):
    plain = sdk.messages.create(**VALID)
    with sdk.messages.stream(**VALID) as stream:
        streamed = stream.get_final_message()

    assert [block.type for block in streamed.content] == ["thinking", "text"]
    assert (streamed.content[1].text, streamed.usage) == (plain.content[1].text, plain.usage)


def test_a_batch_passes_the_sdk_s_validation_from_creation_to_results(fake, sdk):
    bodies = [VALID, VALID, {**VALID, "stream": True}]
    batch = sdk.messages.batches.create(requests=[{"custom_id": str(n), "params": b} for n, b in enumerate(bodies)])
    assert (batch.request_counts.processing, batch.results_url) == (3, None)

    assert sdk.messages.batches.cancel(batch.id).processing_status == "canceling"
    fake.end_batches()

    assert [each.processing_status for each in sdk.messages.batches.list()] == ["ended"]
    results = {each.custom_id: each.result.type for each in sdk.messages.batches.results(batch.id)}
    assert results == {"0": "succeeded", "1": "canceled", "2": "errored"}


@pytest.mark.parametrize("ids", [[], ["a", "a"], ["a b"], ["a" * 65]])
def test_a_batch_with_bad_ids_is_refused(sdk, ids):
    with pytest.raises(anthropic.BadRequestError):
        sdk.messages.batches.create(requests=[{"custom_id": id, "params": VALID} for id in ids])


def test_cold_requests_in_parallel_each_pay_for_the_cache(fake, ask):
    together = threading.Barrier(3, timeout=30)
    fake.script = lambda seen: replies.edited(lambda answer: together.wait())

    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(ask, [request()] * 3))

    assert all(answer.receipt.cache_write_tokens for answer in answers)
    assert fake.max_in_flight == 3


def test_rewording_a_trait_changes_its_score_alone_and_a_new_salt_changes_the_rest(fake, ask):
    dimension, *others = RUBRIC.dimensions
    *kept, last = dimension.traits
    dimension = replace(dimension, traits=(*kept, replace(last, description="Reworded.")))
    before = values(ask(request(traits=RUBRIC.traits)))

    reworded = values(ask(request(traits=RUBRIC.traits, rubric=replace(RUBRIC, dimensions=(dimension, *others)))))
    fake.answers_differently()
    salted = values(ask(request(traits=RUBRIC.traits)))

    assert [name for name in before if before[name] != reworded[name]] == [last.name]
    assert sum(before[name] != salted[name] for name in before) > len(before) / 2


def test_it_runs_as_a_process_of_its_own(judge_with, pytestconfig):
    command = [sys.executable, "-m", "tests.fake_claude"]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE, text=True) as process:
        try:
            url, key = process.stdout.readline().split()
            assert judge_with(base_url=url, api_key=key).judge(request()).scores
        finally:
            process.kill()
