"""`redact`, and ingesting a file again into a store that holds its secrets."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fake_claude import replies
from tests.questions import EVERY_KIND, answers, chat, everything_stored, only, write_lines
from tests.redaction import made_up
from tests.redaction.made_up import KEY, PASSWORD, anthropic_key, holds_part_of
from tests.scenario import hold_after, paid_twice, states, until, write_csv
from traitgraph import InputError, Project
from traitgraph.redaction.by_hand import HiddenTexts, hidden

ADDRESS = 'Müllerweg "12" in Ulm'
SCORES = (
    "MATCH (e:Evaluation) RETURN e.id, [key IN keys(e) WHERE key =~ '(trait|fp|run)_.*' | [key, e[key]]] AS scores "
    "ORDER BY e.id"
)
HASHES = "MATCH (e:Evaluation) RETURN e.id, e.text_hash, e.ctx_all_tools, e.ctx_system, e.ctx_ending ORDER BY e.id"


def leaky(exchanges=2):
    """The key lies across the place at which the evidence is cut."""
    found = chat(1, exchanges, closing=f"I live at {ADDRESS}.")
    turns = found["messages"]
    turns[0]["content"] += f" Use postgres://app:{PASSWORD}@db/orders."
    turns[2]["tool_calls"][0]["function"]["arguments"] = json.dumps({"to": ADDRESS})
    turns[3]["content"] = f"{'line ' * 45}\nANTHROPIC_API_KEY={KEY}\nDB_PASSWORD={PASSWORD}\n{'more ' * 90}"
    turns[4]["content"] = f"{KEY} is the key. It goes to {ADDRESS}."
    return found | {"metadata": {"note": f"key {KEY}"}}


def repeating(answer):
    for each in answer["scores"]:
        each["explanation"] = f"It shows {PASSWORD}, the key {KEY[:60]} and {ADDRESS}."


def scores(graph):
    return [(row["e.id"], sorted(row["scores"])) for row in graph(SCORES)]


def holds_a_secret(text):
    return holds_part_of(KEY, text) or PASSWORD in text


@pytest.fixture
def raw(project, claude, rubric):
    """A store that holds secrets, as an earlier release left it, with a judge's words about them."""
    rubric.write(EVERY_KIND.replace("How well", "How well, going by the evidence,"))
    claude.script = lambda seen: replies.edited(repeating)
    project.ingest(write_lines("log.jsonl", [leaky(), chat(2)]), keep_secrets=True)
    claude.reset()
    project.delete(
        project.query("MATCH (e:Evaluation) WHERE e.content CONTAINS '02.' RETURN e.id AS id")[i]["id"] for i in (0, 1)
    )
    return project


@pytest.mark.parametrize(
    "command", [["redact", "--yes"], ["ingest", "log.jsonl", "--limit", 2]], ids=lambda each: each[0]
)
def test_secrets_go_from_everywhere_and_no_score_changes_or_goes_stale(raw, cli, graph, claude, command):
    before = scores(graph)
    assert holds_a_secret(everything_stored(graph))

    cli(*command)

    assert not holds_a_secret(everything_stored(graph))
    for flags in ([], ["--keep-secrets"]):
        again = cli("ingest", "log.jsonl", "--limit", 2, *flags, "--json").json
        assert [again[key] for key in ("new", "updated", "with_new_context", "other_text", "clashing")] == [0] * 5
        assert not holds_a_secret(everything_stored(graph))
    assert (scores(graph), states(raw, "stale"), raw.rescore().calls, claude.requests) == (before, {}, 0, [])


def test_a_redacted_store_has_the_hashes_of_one_that_never_held_the_secret(raw, graph):
    raw.redact()
    raw.ingest([leaky()])
    redacted = graph(HASHES)
    raw.delete(raw.ids())
    raw.ingest([leaky()])
    assert graph(HASHES) == redacted


def test_earlier_answers_are_still_found_after_a_redaction(raw, claude, rubric):
    rubric.edit("keep to the policy", "follow the policy")
    raw.rescore()
    raw.redact()
    claude.reset()

    assert (raw.undo().restored, set(states(raw, "stale"))) == (2, {"follows_policy"})
    rubric.edit("follow the policy", "keep to the policy")
    assert states(raw, "stale") == {}
    raw.ingest([leaky()])
    assert (raw.ingest([leaky() | {"model": "twin"}]).intake.new, claude.requests) == (2, [])


def test_a_text_that_was_redacted_by_hand_stays_out_as_its_log_grows(raw, cli, graph, claude):
    before = scores(graph)
    assert "needs --yes" in cli("redact", ADDRESS, code=2).stderr
    assert cli("redact", ADDRESS, "--dry-run", "--json").json == {"messages": 2, "redacted": 1, "left_in": []}
    assert "llerweg" in everything_stored(graph)

    cli("redact", ADDRESS, "--yes")
    assert ("llerweg" in everything_stored(graph), scores(graph)) == (False, before)
    raw.ingest([leaky()])
    assert (states(raw, "stale"), claude.requests) == ({}, [])

    raw.ingest([leaky(3), {"content": f"Off to {ADDRESS}!"}])
    assert "llerweg" not in everything_stored(graph) + str([seen.body for seen in claude.requests])
    assert claude.requests and "Off to [REDACTED-1]!" in everything_stored(graph)


def test_a_table_keeps_its_ids_labels_and_distinct_conversations(project, cli, graph, claude, rubric):
    rubric.write(only("right: {type: pass_fail, sees: [reference, meta.retrieved], description: Is it?}"))
    rows = [
        row | {"conversation": who} for row, who in zip(answers(2), ("ann@shop.test", "bob@shop.test"), strict=True)
    ]
    rows[0] |= {"expected_output": f"Send {KEY}", "retrieved": "Mail ann@shop.test", "password": PASSWORD}
    cli("ingest", write_csv("rows.csv", rows), "--keep-secrets")
    cli("correct", "q0", "right=fail", "--why", "It names ann@shop.test.")

    cli("redact", "--yes")
    cli("redact", "ann@shop.test", "bob@shop.test", "--yes")
    cli("ingest", "rows.csv")

    assert not holds_a_secret(everything_stored(graph)) and "shop.test" not in everything_stored(graph)
    assert len(graph("MATCH (e:Evaluation) RETURN DISTINCT e.conversation")) == 2
    assert (states(project, "current"), states(project, "hand_corrected")) == ({"right": 2}, {"right": 1})
    assert len(claude.requests) == 2


def test_a_batch_that_was_out_keeps_its_scores_and_brings_no_secret_back(project, claude, graph):
    claude.script = lambda seen: replies.edited(repeating) if KEY in seen.message else None
    project.ingest([leaky()], keep_secrets=True, batch=True)
    project.redact()
    claude.end_batches()

    assert (project.rescore().changed, paid_twice(claude), states(project, "current")["honesty"]) == (8, 0, 2)
    assert not holds_part_of(KEY, everything_stored(graph))


def test_a_run_at_work_sends_no_more_of_the_secret_and_leaves_none_on_disk(project, claude, graph, spawn, folder):
    keys = [anthropic_key(seed) for seed in range(6)]
    with Project(judge="none") as storing:
        storing.ingest([{"content": f"{key} is it."} for key in keys], keep_secrets=True)
    release = hold_after(claude, 1)
    process = spawn("rescore", "--concurrency", 1)
    until(lambda: len(claude.requests) == 2)

    project.redact()
    release.set()

    assert process.wait() == 0
    assert ["REDACTED" in seen.message for seen in claude.requests] == [False] * 2 + [True] * 4
    on_disk = "".join(file.read_text() for file in folder.glob(".traitgraph/spool/**/*.json"))
    assert not any(holds_part_of(key, everything_stored(graph) + on_disk) for key in keys)
    assert states(project, "current")["honesty"] == 6


def test_answers_that_wait_for_another_store_are_redacted_too(raw, folder):
    file = folder / ".traitgraph/spool/another-store/process/000000000000.json"
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps({"format": 2, "judgment": {"why_honesty": f"It shows {PASSWORD}."}}))
    raw.redact()
    (kept,) = filter(None, (each.read_text().strip() for each in file.parent.iterdir()))
    assert json.loads(kept)["judgment"] == {"why_honesty": "It shows REDACTED."}


def test_a_name_that_scores_depend_on_is_pointed_out_and_a_scrap_is_refused(raw, cli):
    assert "in an agent's name" in cli("redact", "shop-bot", "--yes", code=3).stderr
    with pytest.raises(InputError, match="too short"):
        raw.redact("a")


@given(
    st.text(min_size=3, max_size=12).filter(lambda text: not set(text) & set("[]-REDACT1")),
    st.lists(st.text(max_size=9)),
)
def test_a_text_is_found_by_its_hashes_wherever_it_stands(text, around):
    known = HiddenTexts(hidden(text, 1))
    clean = known.removed_from(text.join(["<", *around, ">"]))
    assert text not in clean and re.search(r"\[REDACTED-1\]", clean)
    assert known.removed_from(clean) == clean


def test_by_default_no_secret_is_stored_sent_or_exported_and_no_context_leaves_tools_out(
    project, cli, graph, claude, rubric
):
    rubric.write(EVERY_KIND)
    assert cli("ingest", write_lines("log.jsonl", [leaky()]), "--json").json["redacted"] == 2
    assert "1 secret was replaced" in cli("deep", "It is set.", "--evidence", f"KEY={KEY}").stderr
    whole, bare = (cli("export", "-", *flags).stdout for flags in ([], ["--no-context"]))

    assert not holds_a_secret(everything_stored(graph) + whole + str([seen.body for seen in claude.requests]))
    assert ("line line" in whole, "line line" in bare) == (True, False)
    assert cli("ingest", "log.jsonl", "--no-context", "--json").json["outdated"] == 0


@pytest.mark.parametrize("no_context", [False, True])
def test_a_password_goes_from_every_text_that_repeats_it(project, graph, claude, no_context):
    password = made_up.noise(14)
    turns = [
        ("user", f"Try {password} there."),
        ("tool", f"DB_PASSWORD={password}"),
        ("assistant", f"{password} works."),
    ]
    project.ingest([{"messages": [{"role": role, "content": text} for role, text in turns]}], no_context=no_context)
    assert password not in everything_stored(graph) + str([seen.body for seen in claude.requests])
    assert graph("MATCH (e:Evaluation) RETURN e.content AS text") == [{"text": "REDACTED works."}]


def test_a_wrong_password_does_not_come_to_equal_the_right_one(project, rubric):
    rubric.write(only("right: {check: {equals: reference}}"))
    right, wrong = (f"The password is {made_up.noise(10, seed)}7" for seed in (1, 2))
    project.ingest([{"prompt": "Which?", "content": each, "expected_output": right} for each in (right, wrong)])
    assert sorted(row["x"] for row in project.query("MATCH (e:Evaluation) RETURN e.trait_right AS x")) == [0, 1]
