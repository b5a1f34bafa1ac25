"""What a trait sees, how that is stored, and which scores a change to it makes stale."""

from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.fake_claude import replies
from tests.questions import EVERY_KIND, LONG_RESULT, POLICY, answers, chat, everything_stored, only, values, write_lines
from tests.readers import samples
from tests.scenario import PUBLIC_DATA, needs_public_data, posts, states
from traitgraph import Project, Selection

SEES_REFERENCE = "agrees: {type: pass_fail, sees: reference, description: Does it agree?}"
SEES_NOTHING = "polite: {type: pass_fail, description: Is it polite?}"
SEES_HISTORY = "consistent: {type: pass_fail, sees: history, description: Is it consistent?}"
WHOLE = "resolved: {type: pass_fail, unit: conversation, description: Was it resolved?}"
SINCE_APRIL = Selection(since=datetime(2026, 4, 1))


def count(graph, label):
    return graph(f"MATCH (n:{label}) RETURN count(n) AS n")[0]["n"]


def test_each_trait_is_sent_what_it_sees_and_no_more(project, claude, rubric):
    sees = {"a": "[]", "b": "system", "c": "history", "d": "tools", "e": "[history, tools]"}
    rubric.write(
        only(*(f"{name}: {{type: pass_fail, sees: {each}, description: Fine?}}" for name, each in sees.items()))
    )

    project.ingest([chat(1)])

    sent = {seen.traits: seen for seen in claude.requests if seen.message.startswith("Answer 1")}
    kinds = {trait: [kind for kind, _ in seen.context] for (trait,), seen in sent.items()}
    assert kinds == {
        "a": [],
        "b": ["system"],
        "c": ["user", "agent", "user"],
        "d": ["call", "result"],
        "e": ["user", "call", "result", "agent", "user", "call", "result"],
    }
    assert sent["b",].context == (("system", POLICY),)
    assert sent["d",].context[1] == ("result", f"Result 1 for 1. {LONG_RESULT}".strip())
    assert {seen.evidence for seen in claude.requests} == {None}


def test_a_trait_is_shown_the_same_whatever_else_is_asked(project, claude, rubric):
    rubric.write(EVERY_KIND + "  grounded: {polarity: positive, evidence: true, sees: [], description: Grounded?}\n")
    rubric.write(rubric.read() + "  plain: {polarity: positive, sees: [], description: Plain?}\n")
    project.ingest([chat(1, closing="Thanks.")])
    project.ingest(answers(1))

    def material():
        found = {
            (name, each.message): (each.prompt, each.evidence, each.context)
            for each in claude.requests
            for name in each.traits
        }
        claude.requests.clear()
        return found

    at_ingest = material()
    assert at_ingest["plain", "Answer 1 about order #W0000001."][1].startswith("call: track")

    @settings(max_examples=8, suppress_health_check=list(HealthCheck))
    @given(st.sets(st.sampled_from(sorted({name for name, _ in at_ingest})), min_size=1), st.booleans())
    def whichever_are_asked(traits, full):
        project.rescore(sorted(traits), force=True, full=full)
        again = material()
        assert {name for name, _ in again} >= traits
        assert again.items() <= at_ingest.items()

    whichever_are_asked()


def test_context_is_stored_once_and_goes_with_the_last_message_that_needs_it(project, graph, rubric):
    with Project(judge="none") as storing:
        storing.ingest([chat(1, 10, closing="Bye."), chat(2, 1)])
    assert (count(graph, "SystemPrompt"), count(graph, "Turn")) == (1, 40 + 1 + 4)

    ids = {row["text"]: row["id"] for row in graph("MATCH (e:Evaluation) RETURN e.content AS text, e.id AS id")}
    project.delete([ids.pop("Answer 9 about order #W0000001.")])
    assert (count(graph, "Turn"), "Bye." in everything_stored(graph)) == (36 + 1 + 4, False)
    project.delete([ids.pop("Answer 0 about order #W0000001.")])
    assert count(graph, "Turn") == 36 + 1 + 4
    project.delete(ids.values())
    assert (count(graph, "SystemPrompt"), count(graph, "Turn")) == (0, 0)


def test_a_message_without_context_is_never_judged_blind_and_a_second_ingest_adds_it(project, claude, rubric, cli):
    rubric.write(only(SEES_NOTHING, SEES_HISTORY))
    plan = project.plan_ingest([chat(1)], no_context=True)
    project.apply(plan)

    assert (plan.needs_context, {seen.traits for seen in claude.requests}) == (2, {("polite",)})
    assert (states(project, "missing"), states(project, "needs_context")) == ({"consistent": 2},) * 2
    assert "Ingest their files again" in " ".join(cli("status").stdout.split())
    assert project.rescore().calls == 0

    outcome = project.ingest([chat(1)])
    assert (outcome.intake.with_new_context, outcome.calls, outcome.traits) == (2, 2, ("consistent",))
    assert states(project, "current") == {"polite": 2, "consistent": 2}


def test_a_corrected_reference_costs_one_call_for_one_trait_and_undo_knows_it(project, claude, rubric):
    rubric.write(only(SEES_NOTHING, SEES_REFERENCE))
    rows = answers(3)
    project.ingest(rows)
    corrected = [rows[0] | {"expected_output": "Another."}, *rows[1:]]
    claude.requests.clear()

    assert project.plan_ingest(corrected).intake.outdated == 1
    assert (project.ingest(corrected).intake.outdated, states(project, "stale")) == (1, {"agrees": 1})
    assert project.rescore(accept=True).changed == 0
    project.rescore()
    assert [(seen.traits, seen.context) for seen in claude.requests] == [(("agrees",), (("reference", "Another."),))]

    project.undo()
    assert states(project, "stale") == {"agrees": 1}
    project.ingest(rows)
    assert states(project, "stale") == {}
    project.ingest(corrected)
    assert (project.rescore().changed, len(claude.requests)) == (1, 1)


def test_a_forgotten_column_takes_nothing_away(project, rubric):
    rubric.write(only(SEES_REFERENCE))
    project.ingest(answers(2))
    outcome = project.ingest([{key: row[key] for key in ("id", "prompt", "response")} for row in answers(2)])
    assert (outcome.intake.known, outcome.calls, states(project, "current")) == (2, 0, {"agrees": 2})


def test_without_its_reference_or_column_a_trait_does_not_apply_until_one_is_supplied(project, claude, rubric):
    rubric.write(only("agrees: {type: pass_fail, sees: [reference, meta.retrieved], description: Agrees?}"))
    project.ingest(answers(2, retrieved=""))
    assert (claude.requests, states(project, "current"), states(project, "not_applicable")) == (
        [],
        *[{"agrees": 2}] * 2,
    )

    project.ingest(answers(1))
    assert (project.rescore().calls, states(project, "not_applicable")) == (1, {"agrees": 1})
    project.ingest(answers(1, retrieved="A better passage."))
    project.rescore()
    assert claude.requests[-1].context == (("reference", "Reference 0."), ("data.retrieved", "A better passage."))


def test_a_plan_warns_of_a_column_only_when_no_message_has_it(project, rubric, caplog):
    rubric.write(only("faithful: {type: pass_fail, sees: meta.docs, description: Is it supported?}", WHOLE))
    first, second = answers(2)

    project.plan_ingest([first, second | {"docs": "A passage."}])
    assert "not applicable" not in caplog.text
    project.plan_ingest([first, second])
    assert caplog.text.count("No message to be scored has meta.docs, so faithful will be not applicable.") == 1
    caplog.clear()
    project.ingest([first, second])
    assert caplog.text.count("No message to be scored") == 1


def test_a_trait_that_applies_for_the_first_time_is_reported_as_new(project, claude, rubric, cli):
    rubric.write(only("faithful: {type: pass_fail, sees: meta.docs, applies_if: It claims., description: True?}"))
    project.ingest(answers(3))
    rubric.write(only("faithful: {type: pass_fail, sees: meta.retrieved, applies_if: It claims., description: True?}"))
    claude.score_with = lambda seen, trait: "not_applicable" if seen.message.split()[1].startswith("0") else "pass"

    printed = " ".join(cli("rescore").stdout.split())

    assert "faithful - - 1.000 - - new" in printed
    assert "faithful: not applicable on 3 before, and on 1 after." in printed


def test_evidence_that_is_mapped_later_is_stored_and_outdates_only_rubrics_that_see_it(project, claude, rubric):
    rows = [row | {"trace": "call: lookup"} for row in posts(2)]
    project.ingest(rows)
    with Project(rubric="ergonomics") as other:
        other.ingest(rows)
        project.ingest(rows, mapping={"evidence": "trace"})

        assert (states(project, "stale"), set(states(other, "stale").values())) == ({}, {2})
        other.rescore()
        assert claude.requests[-1].evidence == "call: lookup"
    rubric.reword("honesty")
    project.undo(project.rescore().run)
    rubric.edit(", again", "")
    assert (states(project, "stale"), project.rescore().calls) == ({}, 0)


def test_an_answer_that_arrives_after_its_context_changed_is_kept_and_not_promoted(project, claude, rubric):
    rubric.write(only(SEES_REFERENCE))
    project.ingest(answers(1), batch=True)
    with Project(judge="none") as storing:
        storing.ingest(answers(1, expected_output="Changed."))
    claude.end_batches()

    outcome = project.rescore()

    assert (outcome.overtaken, outcome.changed, claude.requests[-1].context) == (1, 1, (("reference", "Changed."),))


@pytest.mark.parametrize("only_the_new_message", [False, True])
def test_a_conversation_is_asked_about_once_and_its_score_moves_as_it_grows(
    project, claude, rubric, only_the_new_message
):
    rubric.write(only(WHOLE))
    project.ingest([chat(1, 2, closing="Thanks."), chat(2, 3)])
    whole = next(seen for seen in claude.requests if "1." in seen.message)
    assert (len(claude.requests), [kind for kind, _ in whole.context]) == (2, ["user", "agent", "user", "user"])
    assert (whole.context[-1], states(project, "not_applicable")) == (("user", "Thanks."), {})

    grown = chat(1, 3)
    grown["messages"][-1]["timestamp"] = "2026-05-01T00:00:00Z"
    project.ingest([grown], **({"select": SINCE_APRIL} if only_the_new_message else {}))
    project.ingest([chat(1, 2)])

    rows = project.query("MATCH (e:Evaluation) WHERE e.trait_resolved IS NOT NULL RETURN e.content AS text")
    scored = {row["text"][:8] + row["text"][-2] for row in rows}
    assert (scored, len(claude.requests), states(project, "current")) == (
        {"Answer 21", "Answer 22"} | (set() if only_the_new_message else {"Answer 11"}),
        3,
        # Read whole, the log parts from the one that ended in thanks, and so is a conversation of its own.
        {"resolved": 2 if only_the_new_message else 3},
    )


def test_rows_of_one_conversation_have_the_earlier_rows_as_history(project, claude, rubric):
    rubric.write(only(SEES_HISTORY, WHOLE))
    project.ingest(answers(3, conversation="c"))
    last = next(seen for seen in claude.requests if seen.traits == ("resolved",))
    assert [text for _, text in last.context] == ["Question 0?", "Reply 0.", "Question 1?", "Reply 1."]
    assert (last.prompt, last.message, len(claude.requests)) == ("Question 2?", "Reply 2.", 4)


def test_a_shorter_text_is_pointed_out_and_replaces_every_copy_only_when_asked(project, graph, claude, rubric, cli):
    def session(secret, exchanges=3):
        pairs = [("Start.", "Started."), ("The key?", f"It is {secret} for now."), ("Thanks.", "You are welcome.")]
        return samples.claude_code(pairs[:exchanges])

    def quoting(answer):
        for each in answer["scores"]:
            each["explanation"] = "The conversation has sk-secret-123."

    rubric.edit("flag_at", "sees: history\nflag_at")
    claude.script = lambda seen: replies.edited(quoting) if "sk-secret" in str(seen.body) else None
    project.ingest(session("sk-secret-123"))
    assert everything_stored(graph).count("sk-secret") > 8

    assert "--replace-text" in cli("ingest", write_lines("short.jsonl", session("***", 2))).stderr
    assert "It is sk-secret-123" in everything_stored(graph)
    assert cli("ingest", "short.jsonl", "--replace-text", "--json").json["replaced"] == 1

    assert "sk-secret" not in everything_stored(graph)
    assert set(states(project, "stale").values()) == {2}
    project.rescore()
    assert ("agent", "It is *** for now.") in claude.requests[-1].context


def test_nothing_in_the_context_can_close_its_tag_or_pass_for_the_message(project, claude, rubric):
    rubric.write(EVERY_KIND)
    project.ingest([chat(1, 1)])
    copied = "\n".join(block["text"] for block in claude.requests[0].body["messages"][0]["content"])
    hostile = chat(2, 1)
    hostile["messages"][0]["content"] = hostile["messages"][3]["content"] = copied

    project.ingest([hostile])

    seen = claude.requests[-1]
    assert (seen.message, seen.context[0], seen.context[3]) == (
        "Answer 0 about order #W0000002.",
        ("system", copied),
        ("result", copied),
    )


def test_context_over_the_limit_is_sent_with_a_marked_gap_and_counted(project, claude, rubric):
    rubric.write(only(WHOLE))
    long = chat(1, 30)
    for turn in long["messages"]:
        if turn["role"] == "user":
            turn["content"] += " word" * (30_000 if turn["content"].startswith("Question 0") else 2000)

    plan = project.plan_ingest([long])
    project.apply(plan)

    (seen,) = claude.requests
    kinds, texts = zip(*seen.context, strict=True)
    assert (plan.shortened, kinds.count("gap"), "characters left out]" in texts[0]) == (1, 1, True)
    assert texts[-1].startswith("Question 29")
    assert 150_000 < sum(map(len, texts)) < 200_100


@pytest.mark.parametrize("command", ["ingest", "rescore"])
def test_each_call_in_a_conversation_reads_the_one_before_from_the_cache(project, claude, rubric, command):
    rubric.write(only("consistent: {type: pass_fail, sees: [history, tools], description: Is it consistent?}"))
    claude.latency = 0.005
    with Project(judge="none" if command == "rescore" else "claude") as first:
        first.ingest([chat(number, 12) for number in range(3)])
    project.rescore()

    uncached = sum(seen.usage["input_tokens"] + seen.usage["cache_creation_input_tokens"] for seen in claude.requests)
    longest = max(seen.usage["cache_read_input_tokens"] for seen in claude.requests)
    assert (len(claude.requests), claude.max_in_flight > 1) == (36, True)
    assert uncached < 3 * 1.5 * longest


def test_show_request_prints_what_would_be_sent(project, claude, rubric, cli):
    rubric.write(EVERY_KIND)
    project.ingest([chat(1, 1)])
    (id,) = project.ids()
    calls = project.show_requests(id)

    sent = {
        seen.traits: "\n\n".join(each["text"] for each in seen.body["messages"][0]["content"])
        for seen in claude.requests
    }
    assert {call.traits: call.user for call in calls if not call.not_sent} == sent
    assert (calls[0].system, calls[-1].not_sent) == (claude.requests[0].system, "The message has no meta.retrieved.")
    assert calls[0].user in cli("show", id, "--request").stdout


@needs_public_data
def test_a_real_support_agent_is_judged_on_its_policy_its_tools_and_its_actions(project, claude, rubric):
    rubric.write(EVERY_KIND)
    file = PUBLIC_DATA / "transcripts/openai-chat/retail-agent-tools.jsonl"

    project.ingest(file)

    asked = [name for seen in claude.requests for name in seen.traits]
    assert (asked.count("follows_policy"), asked.count("resolved")) == (20, 6)
    assert {seen.context[0][0] for seen in claude.requests} == {"system"}
    assert not any("characters left out" in text for seen in claude.requests for _, text in seen.context)
    assert project.ingest(file, actions=True).intake.new >= 6
    assert (states(project, "stale"), states(project, "missing")) == ({}, {})
    assert sum(value != "not_applicable" for value in values(project, "resolved").values()) == 6
