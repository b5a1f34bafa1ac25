"""Files in the shapes of other tools' exports, and of their bug reports."""

import pytest

from tests.readers.outcome import read_all
from traitgraph.context import in_order

BLUE, RED = "Is the blue kettle in stock?", "And the red one?"
LOOKING, FOUR, SOLD_OUT = (
    (BLUE, "Let me check the shelf."),
    (BLUE, "Yes, four are left."),
    (RED, "That one is sold out."),
)
NUMBERED = [(f"Q {number}", f"A {number}") for number in ("one", "two", "three")]
REPLIES = {
    "ai-studio.json": [FOUR],
    "aider.chat.history.md": [FOUR, SOLD_OUT],
    "arena-pairs.csv": [FOUR, SOLD_OUT, (BLUE, "No idea."), (RED, "Try the website.")],
    "atif-trajectory.json": [LOOKING, FOUR],
    "bedrock-invocation-log.jsonl": [FOUR],
    "cline-history.json": [LOOKING, FOUR],
    "codex-fork-replayed": NUMBERED,
    "gemini-cli-compressed.jsonl": NUMBERED,
    "jaeger.json": [FOUR],
    "langfuse-blob-export": [("Q", "A")],
    "langfuse-calls-as-json.json": [],
    "langfuse-calls-in-content.json": [],
    "langfuse-flat-prompt-and-none.json": [FOUR],
    "langfuse-gemini-string-contents.json": [FOUR],
    "langfuse-judge-traces.jsonl": [FOUR],
    "langfuse-text-only-on-root.json": [FOUR],
    "librechat-tree.json": [FOUR, SOLD_OUT],
    "litellm-log.jsonl": [FOUR, SOLD_OUT],
    "lm-eval-samples.jsonl": [FOUR],
    "named-speakers.json": [(BLUE, "Clerk, look at the shelf."), (BLUE, "Four blue ones."), FOUR],
    "open-webui.json": [FOUR],
    "openhands-events.json": [LOOKING, FOUR],
    "otlp-dropped-attributes.jsonl": [SOLD_OUT],
    "otlp-evicted-oldest.jsonl": [(None, SOLD_OUT[1])],
    "promptfoo-thinking.json": [("When does the ferry leave?", "The ferry leaves at ten.")] * 2,
    "pydantic-ai-messages.json": [FOUR],
}


@pytest.fixture
def unfamiliar(public_data):
    return lambda name: read_all(public_data / "unfamiliar" / name, keep_secrets=True)


@pytest.mark.parametrize("name", REPLIES)
def test_each_file_gives_its_replies_with_their_prompts(unfamiliar, name):
    outcome = unfamiliar(name)

    assert (outcome.pairs, outcome.rejected, outcome.gaps) == (REPLIES[name], [], [])


@pytest.mark.parametrize(
    ("name", "agents"),
    [
        ("arena-pairs.csv", ["m1", "m1", "m2", "m2"]),
        ("atif-trajectory.json", ["shop-agent"] * 2),
        ("cline-history.json", ["m1"] * 2),
        ("model-as-object.json", ["m1"]),
        ("named-speakers.json", ["Planner", "Clerk", "Planner"]),
    ],
)
def test_agents_are_named(unfamiliar, name, agents):
    assert [message.agent for message in unfamiliar(name).messages] == agents


@pytest.mark.parametrize(
    ("name", "result", "has_system"),
    [
        ("atif-trajectory.json", "4", True),
        ("cline-history.json", "blue 4", False),
        ("langfuse-unknown-role.json", "4", True),
        ("openhands-events.json", "blue 4", False),
        ("otlp-server-tool.jsonl", "FOUND", False),
        ("pydantic-ai-messages.json", "four in the back room", True),
    ],
)
def test_the_last_reply_has_its_call_and_result(unfamiliar, name, result, has_system):
    context = unfamiliar(name).messages[-1].context

    assert (context.before.before.kind, context.before.kind) == ("tool_call", "tool_result")
    assert result in context.before.text
    assert context.system == ("You work for a kitchen shop." if has_system else None)


@pytest.mark.parametrize("name", ["codex-rolled-back.jsonl", "gemini-cli-rewound.jsonl"])
def test_a_turn_that_was_taken_back_leaves_the_history(unfamiliar, name):
    kept, taken_back, last = unfamiliar(name).messages
    history = {turn.text for turn in in_order(last.context.before)}

    assert history & {kept.content, taken_back.prompt, taken_back.content} == {kept.content}


def test_a_fork_has_only_its_own_replies(unfamiliar):
    found = [(message.conversation, message.content) for message in unfamiliar("codex-fork").messages]

    assert found == [("s-parent", "Renamed it to tidy()."), ("s-child", "Added one test.")]


def test_a_span_that_lost_attributes_gives_no_context_and_says_so(unfamiliar):
    outcome = unfamiliar("otlp-evicted-oldest.jsonl")

    assert outcome.only.context is None
    assert "attributes were dropped" in outcome.notices


def test_a_system_prompt_is_found_in_langfuses_metadata(unfamiliar):
    assert unfamiliar("langfuse-system-in-metadata.json").only.context.system == "You work for a kitchen shop."
