"""Conversations, cases and tools in the graph."""

import json

import pytest

from tests.agent_runs import GREETING, calls, counts, result, run, runs
from tests.questions import everything_stored, only
from tests.readers.outcome import read_all
from tests.scenario import snapshot
from traitgraph import Project
from traitgraph.store.writing import conversations

TURNS = """MATCH (c:Conversation)-[i:INCLUDES]->(t:Turn) WITH c, i, t ORDER BY i.position
RETURN c.id AS id, collect([i.position, t.kind, t.text]) AS turns ORDER BY id"""
CALLED = """MATCH (c:Conversation)-[called:CALLED]->(t:Tool)
RETURN t.name AS tool, count(c) AS conversations, sum(called.calls) AS calls, sum(called.failures) AS failures
ORDER BY tool"""
RETURNED = """MATCH (call:Turn)-[:RETURNED]->(result:Turn)
RETURN DISTINCT call.tool AS tool, result.text AS text, result.failed AS failed ORDER BY tool, text"""


@pytest.fixture
def storing(graph):
    with Project(judge="none") as project:
        yield project


def rows(project, cypher):
    return [tuple(row.values()) for row in project.query(cypher)]


def test_a_conversation_has_every_turn_in_order_and_its_tools(storing):
    storing.ingest([run(7, 0, passes=False)])

    ((_, turns),) = rows(storing, TURNS)
    assert [position for position, _, _ in turns] == list(range(1, 11))
    assert [text for _, _, text in turns][5:] == [
        'book {"trip": 7}',
        "Error: no seats",
        "That did not work.",
        "hand_over {}",
        "ok",
    ]
    assert rows(storing, CALLED) == [("book", 1, 1, 1), ("hand_over", 1, 1, 0), ("search", 1, 1, 0)]
    assert rows(storing, RETURNED) == [
        ("book", "Error: no seats", True),
        ("hand_over", "ok", False),
        ("search", "2 flights", False),
    ]
    assert rows(storing, "MATCH (t:Turn {tool: 'book'}) RETURN t.arguments") == [('{"trip": 7}',)]
    assert rows(storing, "MATCH (c:Conversation)-[:HAS]->(e) RETURN DISTINCT c.case, e.case, e.meta_task_id") == [
        ("7", "7", 7)
    ]


@pytest.mark.parametrize("options", [{"actions": True}, {"final_only": True}])
def test_the_tools_are_the_same_however_the_replies_are_chosen(storing, options):
    storing.ingest(runs(), **options)
    assert counts(storing)[1:] == (6, 6, 6)
    assert rows(storing, CALLED) == [("book", 6, 6, 3), ("hand_over", 3, 3, 0), ("search", 6, 6, 0)]


def test_results_out_of_order_are_paired_by_id_and_shown_in_the_order_of_their_calls(storing):
    def record(*results):
        return {"messages": [GREETING[0], calls("rain", "wind", "sun"), *results, GREETING[1]]}

    swapped = record(result("sun", "Error: cloudy"), result("rain", "5 mm"))
    (message,), (in_order,) = (read_all(each).messages for each in (swapped, record(*swapped["messages"][3:1:-1])))
    assert (message.evidence, message.context) == (in_order.evidence, in_order.context)
    assert message.id != in_order.id

    storing.ingest([swapped])
    assert rows(storing, RETURNED) == [("rain", "5 mm", False), ("sun", "Error: cloudy", True)]


@pytest.mark.parametrize(
    ("text", "failed"),
    [
        *(
            (text, True)
            for text in ("Error: gone", "ValueError: no", '{"error": "gone"}', "Traceback (most recent call last):")
        ),
        *((text, False) for text in ('{"error": null}', '{"error": ""}', "Errors found: 0", "No error: fine", "")),
    ],
)
def test_a_result_has_failed_when_it_opens_like_an_error(storing, text, failed):
    storing.ingest([{"messages": [GREETING[0], calls("look"), result("look", text), GREETING[1]]}])
    assert rows(storing, CALLED) == [("look", 1, 1, int(failed))]


def test_a_case_can_be_mapped_later_at_no_cost_and_a_forgotten_map_changes_nothing(project, claude):
    records = [{**each, "info": {"scenario": "same"}} for each in runs()]
    project.ingest(records)
    before, paid = snapshot(project), len(claude.requests)

    project.ingest(records, mapping={"case": "info.scenario"})
    project.ingest(records)

    assert rows(project, "MATCH (c:Conversation)-[:HAS]->(e) RETURN DISTINCT c.case, e.case") == [("same", "same")]
    assert (snapshot(project), len(claude.requests)) == (before, paid)


def test_two_agents_with_the_same_conversation_ids_have_their_own_conversations(storing):
    for agent in ("v1", "v2"):
        storing.ingest([{**run(0, 0), "id": "c1"}], set={"agent": agent})
    assert rows(storing, "MATCH (c:Conversation) RETURN c.id, COUNT { (c)-[:HAS]->() }") == [("c1", 2)] * 2


def test_tool_definitions_are_kept_once_and_travel_in_an_export(storing, graph):
    tools = [{"type": "function", "function": {"name": "book", "description": "Books a trip."}}]
    storing.ingest([{**each, "tools": tools} for each in runs()])
    storing.export("all.jsonl")
    graph("MATCH (n) WHERE NOT n:TgMigration|TgStore DETACH DELETE n")
    storing.ingest("all.jsonl")

    ((definitions, messages),) = rows(
        storing, "MATCH (s:ToolSet) RETURN s.definitions, COUNT { (s)<-[:WAS_OFFERED]-() }"
    )
    assert (json.loads(definitions), messages) == (tools, 12)


def test_a_conversation_that_grows_keeps_its_node(storing):
    record = run(0, 0, passes=False)
    storing.ingest([{**record, "messages": record["messages"][:5]}])
    node = rows(storing, "MATCH (c:Conversation) RETURN elementId(c)")

    storing.ingest([record])

    assert rows(storing, "MATCH (c:Conversation) RETURN elementId(c)") == node
    assert (len(rows(storing, TURNS)[0][1]), counts(storing)) == (10, (2, 1, 1, 1))
    assert rows(storing, "MATCH (t:Turn) WHERE NOT (t)<-[:INCLUDES]-() RETURN t") == []


def test_what_is_redacted_or_deleted_leaves_the_turns_and_tools_too(storing, graph):
    storing.ingest([{**run(0, 0, passes=False), "task_id": "Elm Road"}])

    storing.redact(["hand_over", "did not work", "Elm Road"])
    assert not any(text in everything_stored(graph) for text in ("hand_over", "did not work", "Elm Road"))
    assert len(rows(storing, TURNS)[0][1]) == 10

    storing.delete([id for (id,) in rows(storing, "MATCH (:Conversation)-[:ENDS_IN]->(e) RETURN e.id")])
    assert ("That [" in everything_stored(graph), counts(storing)) == (False, (1, 1, 1, 1))
    storing.delete(storing.ids())
    assert graph("MATCH (n:Conversation|Tool|Turn) RETURN n") == []


def test_an_earlier_store_gets_them_as_it_opens_even_if_that_is_cut_short(blank_graph, claude, rubric, monkeypatch):
    rubric.write(only("kind: {type: pass_fail, sees: [history, tools], description: Is it kind?}"))
    with Project() as project:
        project.ingest(runs())
        expected = [rows(project, each) for each in (TURNS, CALLED, RETURNED)], snapshot(project, ["kind"])
    blank_graph("MATCH (n:Conversation|Tool|TgMigration) WHERE coalesce(n.number, 4) = 4 DETACH DELETE n")
    blank_graph("MATCH (t:Turn) WHERE NOT (t)<-[:COMES_AFTER|ENDS_WITH]-() DETACH DELETE t")
    blank_graph("MATCH ()-[r:RETURNED]->() DELETE r")
    blank_graph("MATCH (n) REMOVE n.case, n.tool, n.arguments, n.failed, n.turns_since_call")

    def stop_half_way(_task, done, total):
        if total and 0 < done < total:
            raise KeyboardInterrupt

    monkeypatch.setattr(conversations, "_TURNS_AT_ONCE", 10)
    with pytest.raises(KeyboardInterrupt), Project(on_progress=stop_half_way) as project:
        project.status()
    assert 0 < len(blank_graph("MATCH (c:Conversation) RETURN c")) < 6

    with Project() as project:
        assert ([rows(project, each) for each in (TURNS, CALLED, RETURNED)], snapshot(project, ["kind"])) == expected
        assert (
            project.plan_rescore().calls,
            rows(project, "MATCH (c:Conversation) RETURN count(DISTINCT c.case)"),
        ) == (0, [(3,)])
    assert blank_graph("MATCH (n:TgUnsettled) RETURN n") == []
