"""The logs of Inspect and promptfoo."""

import json

import pytest

from tests.readers import samples
from tests.readers.outcome import read_all, zipped
from traitgraph.errors import InputError


def test_inspect_samples_come_in_id_order_and_equal_replies_stay_apart(write):
    outcome = read_all(write("log.eval", zipped(samples.inspect_members([("Sure?", "No")] * 11))))

    assert [message.source_id for message in outcome.messages] == [str(number) for number in range(1, 12)]
    assert len(set(outcome.ids)) == 11


def test_inspect_reads_each_epoch_and_each_repeat_but_no_reasoning_or_grader(write):
    reply = {
        "role": "assistant",
        "content": [{"type": "reasoning", "reasoning": "Hmm."}, {"type": "text", "text": "Again."}],
    }
    sample = {
        "id": 1,
        "messages": [{"role": "user", "content": "attachment://abc"}, reply, reply],
        "attachments": {"abc": "A long question"},
        "events": [
            {"event": "model", "output": {"choices": [{"message": {"role": "assistant", "content": "GRADE: C"}}]}}
        ],
        "scores": {"match": {"value": float("nan")}},
    }
    log = {**samples.INSPECT_HEADER, "samples": [{**sample, "epoch": 1}, {**sample, "epoch": 2}]}

    outcome = read_all(write("log.json", json.dumps(log)))

    assert outcome.pairs == [("A long question", "Again.")] * 4
    assert len(set(outcome.ids)) == 4
    assert (outcome.messages[-1].agent, outcome.messages[-1].meta) == ("lab/model", {"task": "quiz", "epoch": 2})


def test_an_inspect_log_that_is_still_being_written_gives_its_whole_samples(write):
    members = samples.inspect_members([("A?", "A"), ("B?", "B")])
    members["_journal/start.json"] = members.pop("header.json")
    members["samples/2_epoch_1.json"] = '{"id": 2, "mess'

    outcome = read_all(write("log.eval", zipped(members)))

    assert outcome.contents == ["A"]
    assert [rejected.where for rejected in outcome.rejected] == ["samples/2_epoch_1.json"]


def test_a_changed_byte_in_a_zstandard_member_is_noticed(write):
    content = samples.written("inspect zstandard", [("A?", "A")])

    with pytest.raises(InputError, match="wrong checksum"):
        read_all(write("log.eval", content.replace(b'{"id": 1', b'{"id": 2')))


def test_promptfoo_reads_every_reply_that_there_is(write):
    chat_prompt = json.dumps([{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Hi?"}])
    document = samples.promptfoo([(chat_prompt, "Hi."), ("[1, 2]", {"sum": 3}), ("Zero?", 0), ("Lost?", None)])
    rows = document["results"]["results"]
    rows[0] |= {"error": "Too slow", "success": False, "gradingResult": {"reason": "Too slow"}}
    del rows[3]["response"]

    outcome = read_all(write("results.json", json.dumps(document)))

    assert outcome.pairs == [("Hi?", "Hi."), ("[1, 2]", '{"sum": 3}'), ("Zero?", "0")]
    assert [gap.prompt for gap in outcome.gaps] == ["Lost?"]
