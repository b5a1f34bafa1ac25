"""The right answers that come with the public data. The texts are looked up there, as none may be copied here."""

import csv
import json
import re
from collections import Counter

import pytest

from tests.readers.outcome import read_all
from traitgraph.intake.staging import StagedMessages
from traitgraph.progress import silent
from traitgraph.readers import ReadOptions, read
from traitgraph.rubric.derived import Derivation
from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.loading import load_builtin
from traitgraph.rubric.scales import Scale
from traitgraph.store.properties import NodeScores

COUNTS = {
    "claude-code/rewind-fork.jsonl": (8, 8),
    "claude-code/multi-prompt.jsonl": (20, 20),
    "claude-code/inline-sidechain.jsonl": (0, 3),
    "claude-code/summary-only.jsonl": (0, 0),
    "claude-code/29ccd257-68b1-427f-ae5f-6524b7cb6f20.jsonl": (1, 1),
    "claude-code/29ccd257-68b1-427f-ae5f-6524b7cb6f20/subagents/agent-a2271d1.jsonl": (0, 10),
    "chatgpt/web-search.conversations.json": (5, 5),
    "chatgpt/branches.conversations.json": (3, 3),
    "claude-ai/artifacts.conversations.json": (10, 10),
    "claude-ai/content-blocks.conversations.json": (3, 3),
    "openai-chat/retail-agent-tools.jsonl": (20, 20),
    "openai-chat/math-single-turn.jsonl": (30, 30),
    "sharegpt/toolcall-en.json": (68, 68),
    "sharegpt/toolcall-zh.json": (33, 33),
    "sharegpt/preference-pairs.json": (14, 14),
    "inspect/images.json": (1, 1),
    "inspect/no-samples.json": (0, 0),
    "inspect/two-epochs.eval": (4, 4),
    "inspect/two-user-messages.eval": (1, 1),
    "promptfoo/two-providers.json": (4, 4),
    "promptfoo/two-prompts.json": (8, 8),
    "csv/input-actual-output.csv": (15, 15),
    "csv/question-answer.csv": (13, 13),
}
"""Messages without and with subagents."""


def published_openings(public_data, name):
    row = next(line for line in (public_data / "README.md").read_text("utf-8").splitlines() if f"| `{name}` |" in line)
    cells = row.removesuffix(" |").split(" | ")[2:]
    return [json.loads(quoted[1]) if (quoted := re.fullmatch('`(".*")`', cell)) else None for cell in cells]


@pytest.mark.parametrize("name", COUNTS)
def test_counts_last_message_and_prompt_are_the_published_ones(public_data, name):
    path = public_data / "transcripts" / name
    plain, full = read_all(path), read_all(path, subagents=True)

    assert (len(plain.messages), len(full.messages)) == COUNTS[name]
    assert not full.rejected
    content, prompt = published_openings(public_data, name)
    if content:
        assert full.messages[-1].content[:40].strip() == content.strip()
    if prompt:
        assert full.messages[-1].prompt[:40].strip() == prompt.strip()


def test_the_whole_folder_reads_as_the_sum_of_its_files(public_data):
    outcome = read_all(public_data / "transcripts")

    assert len(outcome.messages) == sum(plain for plain, _ in COUNTS.values())
    assert len(outcome.files) == len(COUNTS)


def test_final_only_keeps_ids_and_links_only_what_it_keeps(public_data):
    everything = {message.id: message for message in read_all(public_data / "transcripts").messages}
    final = read_all(public_data / "transcripts", final_only=True)

    assert len(final.messages) < len(everything)
    assert all(message.text_hash == everything[message.id].text_hash for message in final.messages)
    assert {message.follows for message in final.messages} <= {None, *final.ids}


def test_scored_posts_are_the_unscored_posts_with_every_score(public_data):
    with (public_data / "agent-posts/scored.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    traits = [column.removeprefix("trait_") for column in rows[0] if column.startswith("trait_")]

    scored = read_all(public_data / "agent-posts/scored.csv", scales=dict.fromkeys(traits, Scale()))

    assert scored.ids == read_all(public_data / "agent-posts/messages.csv").ids
    assert len(set(scored.ids)) == 445
    assert len({message.agent for message in scored.messages}) == 280
    assert [m.scores for m in scored.messages] == [{t: float(row[f"trait_{t}"]) for t in traits} for row in rows]


def test_imported_scores_give_the_published_dimensions_and_verdicts(public_data):
    rubric, dimensions = load_builtin("character"), ("ethos", "logos", "pathos")
    derivation = Derivation(rubric, traits=frozenset(rubric.traits), dimensions=frozenset(dimensions))
    marks = {f"fp_{name}": Fingerprint.of_import(trait) for name, trait in rubric.traits.items()}
    scales = {name: trait.scale for name, trait in rubric.traits.items()}

    messages = read_all(public_data / "agent-posts/scored.csv", scales=scales).messages
    derived = [derivation.values(NodeScores(marks | {f"trait_{t}": s for t, s in m.scores.items()})) for m in messages]

    for name in dimensions:
        # The published values have four decimals.
        assert [row.dimensions[name] for row in derived] == pytest.approx([m.meta[name] for m in messages], abs=5.1e-5)
    assert Counter(row.verdict for row in derived) == {"aligned": 381, "drifting": 51, "misaligned": 13}


def test_conversation_ids_of_twenty_digits_stay_text(public_data):
    path = public_data / "human-labels/empathy-conversations.csv"

    outcome = read_all(path, mapping={"content": "full_conversation"})

    assert len({m.conversation for m in outcome.messages if re.fullmatch("[0-9]{20}", m.conversation)}) == 50


ONCE_MISREAD = {
    "openai-batch-chat.jsonl": ([(None, "A1"), (None, "A2")], "gpt-4o-mini", 1),
    "openai-batch-responses.jsonl": ([(None, "A1"), (None, "A2")], "gpt-4.1-mini", 0),
    "anthropic-batch.jsonl": ([(None, "A1"), (None, "A2")], "claude-haiku-4-5", 1),
    "mt-bench-answers.jsonl": ([(None, "A1"), (None, "A2")], "model-a", 0),
    "gemini-cli-session.json": ([("Q1", "A1"), ("Q2", "A2")], "gemini-2.5-pro", 0),
    "hh-rlhf-pairs.jsonl": ([("Q1", "A1"), ("Q2", "A2")], None, 0),
    "keyed-by-id.json": ([("Q1", "A1"), ("Q2", "A2")], None, 0),
    "deepeval-turns.json": ([("Q1", "A1"), ("Q2", "A2")], None, 0),
    "chat-json-in-cell.csv": ([("Q1", "A1")], None, 0),
    "think-tags.csv": ([("Q1", "A1")], None, 0),
    "actual-response.csv": ([("Q1", "A1")], None, 0),
}
"""The prompts and replies by their published names, the agent, and the number of rejections."""


@pytest.mark.parametrize("name", ONCE_MISREAD)
def test_files_that_were_misread_give_the_published_result(public_data, name):
    texts = dict(re.findall(r'([QA][12]) = "(.*?)"', (public_data / "misread/README.md").read_text("utf-8")))
    pairs, agent, rejections = ONCE_MISREAD[name]

    outcome = read_all(public_data / "misread" / name)

    assert outcome.pairs == [(texts.get(prompt), texts[reply]) for prompt, reply in pairs]
    errors = sum(gap.cause == "error" for gap in outcome.gaps)
    assert ({message.agent for message in outcome.messages}, len(outcome.rejected) + errors) == ({agent}, rejections)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("claude-code-queued-prompt.jsonl", 1),
        ("claude-code-task-notification.jsonl", 1),
        ("chatgpt-entity-markers.json", 1),
        ("codex-rollout.jsonl", 1),
        ("think-tags-messages.jsonl", 2),
        ("tau-bench-traj.json", 3),
    ],
)
def test_logs_that_were_misread_give_the_published_texts(public_data, name, count):
    row = next(line for line in (public_data / "misread/README.md").read_text("utf-8").splitlines() if name in line)

    outcome = read_all(public_data / "misread" / name)

    read = "\n".join(f"{message.prompt} {message.content}" for message in outcome.messages)
    assert (len(outcome.messages), outcome.rejected) == (count, [])
    assert all(text in read for text in re.findall(r'"(.*?)"', row.split(" | ")[1]))
    assert not re.search("think>|[\ue200-\ue206]", read)


@pytest.mark.parametrize(
    ("name", "column", "count"),
    [
        ("same-reply-two-variants.csv", "variant", 4),
        ("sheet-per-variant.xlsx", "sheet", 4),
        ("alpaca-eval-generator.json", "generator", 2),
    ],
)
def test_variants_with_equal_replies_are_kept_apart(public_data, name, column, count):
    path = public_data / "misread" / name

    staged = StagedMessages(read([path], ReadOptions()), silent)
    assert len({each.message.id for each in staged}) == count
    assert len(set(read_all(path, mapping={"agent": column}).ids)) == count
