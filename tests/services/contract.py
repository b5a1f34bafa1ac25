"""What must hold on every tracing service, fake or real. The texts are model-written."""

from tests.questions import only
from tests.readers.traces.spans import ferry, otlp

SAYS_TEN = "says_ten: {check: {regex: ten}}"
MESSAGES = """MATCH (c:Conversation)-[:HAS]->(e) RETURN e.id AS id, c.id AS conversation, e.content AS text,
    e.ctx_all_tools AS context, e.followed AS followed ORDER BY e.created_at"""


def unique(spans):
    """Phoenix knows a span by its own id alone, which the samples repeat in each trace."""
    return [
        span | {key: span[key] and span["traceId"][-8:] + span[key][-8:] for key in ("spanId", "parentSpanId")}
        for span in spans
    ]


def follow_a_conversation_and_write_back(service, project, rubric, cli, folder):
    rubric.write(only(SAYS_TEN))
    spans = unique(ferry(session="s1"))
    looking, at_ten, yes = (spans[at]["spanId"] for at in (0, 2, 4))

    def watch():
        found = cli("watch", service.address, "--write-back", "--json").json
        return found["new"], found["read"], found["written_back"]["sent"]

    service.add(*spans[:3])
    assert watch() == (0, 0, 0), "the parent that names the agent and the session has not come"
    service.add(spans[3])
    assert (watch(), watch()) == ((2, 2, 2), (0, 0, 0))
    service.add(*spans[4:])
    assert watch() == (1, 1, 1)

    pulled = project.query(MESSAGES)
    assert [(row["conversation"], row["followed"]) for row in pulled] == [("s1", True), ("s1", True), ("s1", None)]
    assert cli("ingest", service.address, "--json").json["known"] == 3
    (folder / "exported.jsonl").write_text(otlp(*spans))
    assert (project.ingest("exported.jsonl").intake.new, project.query(MESSAGES)) == (0, pulled)

    absent = "The pattern is not in the message."
    first = [
        (looking, "says_ten", 0, absent),
        (at_ten, "says_ten", 1, 'The message has "ten".'),
        (yes, "says_ten", 0, absent),
    ]
    assert service.scores() == first
    project.correct(pulled[2]["id"], {"says_ten": "pass"}, why="It need not.")
    assert (watch(), service.scores()) == ((0, 0, 1), [*first[:2], (yes, "says_ten", 1, "It need not.")])
    project.undo()
    assert (cli("export", service.address, "--json").json["sent"], service.scores()) == (1, first)
    project.undo()
    assert (watch(), service.scores()) == ((0, 0, 0), first[:2])
