import json
import sqlite3
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.readers import samples
from tests.readers.outcome import lines, read_all
from tests.readers.traces import spans
from tests.redaction.made_up import KEY, PASSWORD, PRIVATE_KEY, PRIVATE_KEY_LINES, anthropic_key, holds_part_of
from traitgraph.context import in_order
from traitgraph.errors import InputError
from traitgraph.readers.values import scratch
from traitgraph.redaction import without_secrets
from traitgraph.rubric.scales import Scale

ENV = f"ANTHROPIC_API_KEY={KEY}\nDB_PASSWORD={PASSWORD}"


def everything_in(outcome):
    contexts = [message.context for message in outcome.messages if message.context]
    turns = [turn.text for context in contexts for tip in (context.before, context.after) for turn in in_order(tip)]
    return repr([outcome, turns, [message.exported_scores for message in outcome.messages]])


def leaks(outcome):
    return [secret for secret in (KEY, PASSWORD) if holds_part_of(secret, everything_in(outcome))]


def places(outcome):
    return [(message.id, message.follows, message.conversation) for message in outcome.messages]


def with_tool(output, arguments=None):
    call = {"function": {"name": "bash", "arguments": json.dumps(arguments or {"command": "cat .env"})}}
    return [
        {"role": "user", "content": "Look."},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": output},
        {"role": "assistant", "content": "Done."},
    ]


@pytest.mark.parametrize("kind", samples.WRITERS)
def test_every_format_loses_its_secrets_and_keeps_its_ids(write, kind):
    pairs = [(f"Mine is {KEY}.", f"Set this:\n{ENV}"), ("And?", f"Again, {KEY}")]
    path = write("input", samples.written(kind, pairs))

    outcome, kept = read_all(path), read_all(path, keep_secrets=True)

    assert outcome.pairs == [tuple(map(without_secrets, pair)) for pair in pairs]
    assert not leaks(outcome)
    assert kept.pairs == pairs
    assert places(outcome) == places(kept)
    assert [sum(file.redacted for file in each.files) for each in (outcome, kept)] == [2, 0]
    assert "2 secrets were replaced" in outcome.notices


def test_all_of_a_conversations_context_loses_its_secrets():
    said = [{"role": "system", "content": ENV}, *with_tool(ENV, {"env": ENV}), {"role": "user", "content": ENV}]
    chat = {"id": KEY, "model": KEY, "messages": said, "reference": ENV, "metadata": {"note": ENV}}

    outcome = read_all(chat, actions=True)

    assert len(outcome.messages) == 2
    assert not leaks(outcome)
    assert outcome.ids == read_all(chat, actions=True, keep_secrets=True).ids
    assert outcome.files[0].redacted == 2


@settings(max_examples=60)
@given(before=st.integers(150, 320), after=st.integers(150, 320) | st.just(900))
def test_no_part_of_a_secret_survives_the_cut_of_evidence(before, after):
    chat = {"messages": with_tool(f"{'.' * before}\n{ENV}\n{PRIVATE_KEY}\n{ENV}\n{'.' * after}")}

    outcome = read_all(chat)

    evidence = outcome.only.evidence
    assert not leaks(outcome)
    assert KEY[13:19] not in evidence
    assert not any(line[-8:] in evidence for line in [*PRIVATE_KEY_LINES, PASSWORD])
    assert without_secrets(evidence) is evidence
    assert outcome.files[0].redacted == 3


def test_evidence_whose_cut_splits_no_secret_is_what_redacting_the_stored_text_gives():
    chat = {"messages": with_tool(f"{ENV}\n{'and so on ' * 200}\n{ENV}")}

    assert read_all(chat).only.evidence == without_secrets(read_all(chat, keep_secrets=True).only.evidence)


def test_a_tables_other_columns_lose_their_secrets_and_its_ids_stay_distinct():
    ids = [KEY, anthropic_key(1), f"ftp://bo:{PASSWORD}@host", "ftp://bo:sunshine@host"]
    more = {"evidence": ENV, "expected_output": ENV, "Password": "sunshine", "settings": {"api_key": PASSWORD}}

    outcome = read_all(*({"id": each, "reply": "Yes.", **more} for each in ids))

    assert not leaks(outcome)
    assert "sunshine" not in everything_in(outcome)
    assert len({message.source_id for message in outcome.messages}) == 4


def test_an_export_loses_its_secrets(write):
    context = {"system": ENV, "before": [{"kind": "tool_result", "text": ENV}, {"kind": "user", "text": "Go on."}]}
    row = {"traitgraph_id": "a", "content": ENV, "traitgraph_context": context, "trait_care": 1, "why_care": ENV}

    outcome = read_all(write("a.jsonl", lines(row)), scales={"care": Scale()})

    assert outcome.ids == ["a"]
    assert "REDACTED" in outcome.only.exported_scores["care"].explanation
    assert not leaks(outcome)


def test_no_secret_of_a_trace_or_a_row_reaches_a_temporary_file(write, monkeypatch):
    databases = []
    monkeypatch.setattr(scratch, "scratch_database", lambda _: databases.append(sqlite3.connect("")) or databases[-1])
    path = write("a.jsonl", spans.otlp(*spans.ferry(session=KEY, timetable=ENV), *spans.ferry(3, timetable=ENV)))

    outcome = read_all(path, {"reply": "Yes.", "evidence": ENV})

    on_disk = databases[0].serialize().decode("latin-1")
    assert "CREATE TABLE" in on_disk
    assert not holds_part_of(KEY, on_disk)
    assert not holds_part_of(PASSWORD, on_disk)
    assert not leaks(outcome)
    assert outcome.ids[1:] == read_all(path, keep_secrets=True).ids


def test_rejections_and_errors_quote_no_part_of_a_secret(write):
    outcome = read_all(write("a.jsonl", lines({"reply": "Yes.", "date": "2026-01-01"}, {"reply": "No.", "date": KEY})))
    with pytest.raises(InputError) as error:
        read_all(write("a.env", ENV))

    for text in (outcome.rejected[0].cause, str(error.value)):
        assert "REDACTED" in text
        assert KEY[13:23] not in text


def test_without_context_no_message_carries_what_a_tool_gave(write):
    said = with_tool("the tool's output")
    sources = [
        write("chat.jsonl", lines({"messages": said})),
        write("spans.jsonl", spans.otlp(*spans.ferry(timetable="the tool's output"))),
        write("export.jsonl", lines({"traitgraph_id": "a", "content": "Yes.", "evidence": "the tool's output"})),
        {"reply": "Yes.", "evidence": "the tool's output", "tool_output": "the tool's output", "log": said, "n": 1},
    ]

    outcome, whole = read_all(*sources, no_context=True), read_all(*sources)

    assert "the tool" not in everything_in(replace(outcome, files=[]))
    assert places(outcome) == places(whole)
    assert {"n": 1} in [message.meta for message in outcome.messages]


@pytest.mark.parametrize("name", ["agent-runs/airline.json", "agent-runs/retail.json", "agent-posts"])
def test_no_public_message_is_changed(public_data, name):
    outcome = read_all(public_data / name)

    assert outcome.messages == read_all(public_data / name, keep_secrets=True).messages != []
    assert not any(file.redacted for file in outcome.files)


def test_a_password_that_a_column_repeats_bare_goes_from_there_too():
    password = "".join(["Zq7", "xV2m", "K9pL", "4tRw"])
    (message,) = read_all({"response": f"Use DB_PASSWORD={password}", "note": f"told them {password}"}).messages
    assert password not in f"{message.content} {message.meta}"
