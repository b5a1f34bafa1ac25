"""Real libraries' traces, against the counts that are published with them."""

import pytest

from tests.readers.outcome import read_all

NO_TEXT = ("genai-openai-v2-no-content.otlp.jsonl", "openinference-redacted.otlp.jsonl", "agents-sdk-responses.jsonl")
PUBLIC_COUNTS = {
    "langfuse-claude-agent.json": (2, 1, 2),
    "langfuse-openai-agents.json": (1, 1, 1),
    "langfuse-langgraph-python.json": (1, 1, 1),
    "langfuse-google-adk.json": (1, 1, 1),
    "langfuse-pydantic-ai.json": (1, 1, 1),
    "langsmith-post-patch.jsonl": (1, 1, 1),
    "tempo-adk-openllmetry.json": (1, 1, 1),
    "spans-subagents.json": (1, 1, 3),
    "spans-events.json": (2, 1, 2),
    "derived-langfuse-observations.csv": (4, 3, 4),
    "derived-langfuse-observations.jsonl": (4, 3, 4),
}
"""Replies; under `--final-only`; and under `--subagents`."""


def test_every_library_gives_the_same_conversation(public_data):
    paths = [path for path in (public_data / "traces/captured").iterdir() if path.name not in NO_TEXT]
    outcomes = {path: read_all(path) for path in paths if "truncated" not in path.name}

    assert len(outcomes) == 16
    assert len({tuple(outcome.pairs) for outcome in outcomes.values()}) == 1
    for path, outcome in outcomes.items():
        first, second, third = outcome.messages
        assert (second.follows, third.follows, outcome.rejected) == (first.id, second.id, []), path.name
        assert [line.split()[0] for line in second.evidence.splitlines()] == ["call:", "result:"], path.name
        assert (bool(third.context.system), third.context.before.depth) == (True, 6), path.name
        assert {"model", "latency_ms", "input_tokens", "output_tokens"} <= third.meta.keys(), path.name
        assert read_all(path, final_only=True).ids == [second.id, third.id], path.name


@pytest.mark.parametrize("name", NO_TEXT)
def test_calls_without_text_are_counted(public_data, name):
    outcome = read_all(public_data / "traces/captured" / name)

    assert (outcome.messages, outcome.rejected) == ([], [])
    assert "3 model calls have no recorded text" in outcome.notices


def test_cut_spans_are_named(public_data):
    outcome = read_all(public_data / "traces/captured/genai-truncated.otlp.jsonl")

    assert (len(outcome.messages), len(outcome.rejected)) == (1, 2)


def test_one_trace_in_five_exports_is_one_trace(public_data):
    folder = public_data / "traces/captured"

    assert len(read_all(folder / "openinference-openai.otlp.jsonl", *folder.glob("phoenix-*")).messages) == 3


@pytest.mark.parametrize("name", PUBLIC_COUNTS)
def test_other_peoples_traces_give_the_published_counts(public_data, name):
    outcomes = [
        read_all(public_data / "traces/public" / name, **flags)
        for flags in ({}, {"final_only": True}, {"subagents": True})
    ]

    assert tuple(len(outcome.messages) for outcome in outcomes) == PUBLIC_COUNTS[name]
    assert all(message.prompt for message in outcomes[0].messages)
    assert not outcomes[0].rejected
