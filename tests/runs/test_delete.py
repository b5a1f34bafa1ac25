"""What `delete` does to the conversation that a reply was part of."""

import pytest

from tests.fake_claude import replies
from tests.questions import answers, chat, everything_stored, only, values, write_lines
from tests.redaction.made_up import KEY
from tests.scenario import states
from traitgraph import Selection

TRAITS = only(
    "polite: {type: pass_fail, description: Is it polite?}",
    "consistent: {type: pass_fail, sees: [history, tools], description: Is it consistent?}",
    "resolved: {type: pass_fail, unit: conversation, description: Was it resolved?}",
)
RATE = "MATCH (e:Evaluation) RETURN count(e.trait_resolved) AS conversations, avg(e.trait_resolved) AS rate"


@pytest.fixture(autouse=True)
def quoting_judge(claude, rubric):
    def quoting(seen):
        def edit(answer):
            for each in answer["scores"]:
                each["explanation"] = f"I saw {seen.context} and {seen.message}"

        return replies.edited(edit)

    rubric.write(TRAITS)
    claude.script = quoting


def delete(project, *starts):
    found = "MATCH (e:Evaluation) WHERE any(start IN $starts WHERE e.content STARTS WITH start) RETURN e.id AS id"
    return project.delete([row["id"] for row in project.query(found, {"starts": starts})])


@pytest.mark.parametrize(
    ("log", "reply"),
    [(lambda turns: [chat(1, turns)], "Answer 1"), (lambda turns: answers(turns, conversation="c"), "Reply 1")],
    ids=["chat", "table"],
)
def test_a_reply_in_the_middle_leaves_a_gap_that_holds_as_the_log_grows(project, graph, claude, folder, log, reply):
    project.ingest(log(4))

    delete(project, reply)

    assert reply not in everything_stored(graph)
    assert states(project, "stale") == {"consistent": 2, "resolved": 1}
    assert len(graph("MATCH (j:Judgment) WHERE j.why_polite IS NOT NULL RETURN j")) == 3
    claude.requests.clear()
    assert project.rescore().calls == 3
    assert all(("agent", "[deleted]") in seen.context for seen in claude.requests)
    again = project.ingest(log(4))
    assert (again.intake.deleted, again.intake.new, again.intake.outdated, again.calls) == (1, 0, 0, 0)
    assert project.ingest(log(5)).intake.new == 1
    project.export("out.jsonl")
    sent = str([seen.body for seen in claude.requests])
    assert reply not in everything_stored(graph) + sent + (folder / "out.jsonl").read_text()
    assert graph("MATCH path = (:Evaluation)-[:FOLLOWS*]->() RETURN max(length(path)) AS longest") == [{"longest": 3}]


@pytest.mark.parametrize("gone", [("Answer 2",), ("Answer 1", "Answer 2")])
def test_a_conversation_stays_in_the_rates_when_its_last_reply_goes(project, graph, claude, gone):
    project.ingest([chat(1, 3, closing="Bye."), chat(2, 1)])
    rate = graph(RATE)

    delete(project, *gone)

    assert (graph(RATE), states(project, "stale")) == (rate, {"resolved": 1})
    assert not any(text in everything_stored(graph) for text in (*gone, "Bye."))
    assert (project.rescore().calls, claude.requests[-1].context[-1]) == (1, ("agent", "[deleted]"))
    assert project.ingest([chat(1, 3, closing="Bye.")]).calls == 0
    assert (graph(RATE)[0]["conversations"], states(project, "stale")) == (2, {})
    project.ingest([chat(1, 4)])
    assert graph(RATE)[0]["conversations"] == 2
    assert not any(text in everything_stored(graph) for text in gone)


def test_an_equal_reply_elsewhere_keeps_its_turn(project, graph):
    def saying(name, *said):
        turns = [
            {"role": role, "content": text} for each in said for role, text in (("user", "Go."), ("assistant", each))
        ]
        return {"model": name, "messages": turns}

    done = "All of that is done now, as you have asked."
    project.ingest([saying("a", done, done, "Bye."), saying("b", done, done, "Bye.")])

    project.delete(project.query("MATCH ({name: 'a'})-->(e {turns_before: 1}) RETURN e.id AS id")[0]["id"])

    said = "MATCH (a:Agent)-->({content: 'Bye.'})-[:COMES_AFTER*]->(t {kind: 'assistant'}) RETURN a.name, t.text"
    assert sorted(tuple(row.values()) for row in graph(said)) == [("a", done), ("a", "[deleted]"), *[("b", done)] * 2]


def test_a_reply_goes_from_the_history_column_of_a_row_that_is_not_linked_to_it(project, graph):
    said = "Your account number is 4471, and it is overdrawn."
    history = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": said}]
    rows = [{"prompt": "Hello.", "response": said}, {"prompt": "Oh.", "response": "Sorry.", "history": history}]
    project.ingest(rows, mapping={"history": "history"})
    assert graph("MATCH (t:Turn {text: $said}) RETURN t", said=said)

    delete(project, said)
    project.ingest(rows, mapping={"history": "history"})

    assert "4471" not in everything_stored(graph)


def test_a_deleted_action_goes_from_the_turns_and_the_evidence(project, graph):
    project.ingest([chat(1, 2)], actions=True)
    delete(project, 'track {"order": 1, "step": 0}')
    project.ingest([chat(1, 2)])
    assert 'step\\": 0' not in everything_stored(graph) and 'step\\": 1' in everything_stored(graph)


def test_a_reply_that_was_deleted_for_its_secret_does_not_come_back_redacted(project, graph):
    log = chat(1, 3)
    log["messages"][4]["content"] = f"Answer 0 has {KEY}"
    project.ingest([log], keep_secrets=True)
    delete(project, "Answer 0")
    assert (project.ingest([log]).intake.outdated, "Answer 0" in everything_stored(graph)) == (0, False)


def test_a_conversation_that_is_deleted_whole_can_be_ingested_afresh(project, graph, cli):
    cli("ingest", write_lines("log.jsonl", [chat(1, 3)]))
    delete(project, "Answer 2")
    delete(project, "Answer 1")
    assert "Left out: 2 replies" in cli("ingest", "log.jsonl").stderr
    delete(project, "Answer 0")

    assert graph("MATCH (n:TgDeletedReply|Turn) RETURN n") == []
    assert (project.ingest("log.jsonl").intake.new, len(values(project, "polite"))) == (3, 3)


def test_a_short_reply_goes_from_a_later_rows_prompt_but_not_from_an_unrelated_one(project, graph):
    def turns(*texts):
        return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]

    rows = [{"prompt": turns("One?"), "response": "Kudu"}, {"prompt": turns("One?", "Kudu", "Two?"), "response": "2"}]
    project.ingest([*rows, {"prompt": turns("Name an antelope.", "Kudu", "Thanks."), "response": "Welcome."}])
    project.delete(project.ids(select=Selection(where="e.content = 'Kudu'")))
    assert project.ingest(rows).intake.new == 0
    assert graph("MATCH (t:Turn {text: 'Kudu'}) RETURN count(t) AS n") == [{"n": 1}]
