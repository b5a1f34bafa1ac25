import shlex

import pytest

from tests.fake_claude import replies
from tests.scenario import TRAITS, posts, scores, snapshot, states, write_csv


def with_score(value):
    return replies.edited(lambda answer: answer["scores"][0].update(score=value))


SPOIL_ALL = {
    "prose": replies.text("I would rather talk about the weather."),
    "truncated": replies.stop("max_tokens"),
    "half of the JSON": replies.text('{"intent": {}, "indicators": [], "scores": [{"trait": "honesty", "sco'),
    "empty": replies.empty(),
}
SPOIL_ONE = {
    "missing": replies.edited(lambda answer: answer["scores"].pop(0)),
    "repeated": replies.edited(lambda answer: answer["scores"].append(answer["scores"][0] | {"score": 0.123})),
    **{repr(value): with_score(value) for value in (7, -1, True, "high", float("nan"))},
}


@pytest.mark.parametrize("name", [*SPOIL_ALL, *SPOIL_ONE])
def test_a_bad_answer_stores_no_score_for_what_it_spoils(cli, api, project, name):
    api.queue((SPOIL_ALL | SPOIL_ONE)[name])
    spoiled = TRAITS if name in SPOIL_ALL else TRAITS[:1]

    result = cli("ingest", write_csv("a.csv", posts(1)), "--json", code=3)

    assert tuple(trait for (_, trait), score in scores(project).items() if score is None) == spoiled
    assert result.json["failed"] == 1
    assert result.json["failed_cost_usd"] == pytest.approx(api.billed_usd)
    assert all(cause in result.stderr for cause in result.json["causes"])
    assert project.query("MATCH (e:Evaluation) RETURN e.dim_ethos AS value") == [{"value": None}]
    cli("rescore")
    assert [seen.traits for seen in api.requests] == [TRAITS, spoiled]
    assert states(project, "missing") == {}


def test_a_failure_leaves_a_stale_score_stale(api, project, rubric):
    project.ingest(posts(2))
    before = snapshot(project)
    rubric.reword("honesty")
    api.script = lambda seen: replies.empty()

    assert project.rescore().failed == 2
    assert (snapshot(project), states(project, "stale")) == (before, {"honesty": 2})


def test_a_refusal_is_remembered_until_forced(cli, project, claude):
    claude.queue(replies.refusal("cyber"))
    assert "refused (cyber)" in cli("ingest", write_csv("a.csv", posts(1)), code=3).stderr

    assert "--force" in cli("rescore").stderr
    cli("ingest", "a.csv")
    assert len(claude.requests) == 1
    assert "refused (cyber)" in cli("show", "m0").stdout
    project.ingest(posts(2))
    cli(*shlex.split(cli("rescore").stderr.partition("alone: traitgraph")[2].splitlines()[0]))
    assert len(claude.requests) == 3
    assert states(project, "missing") == {}


def test_a_schema_failure_is_sent_once_more_and_both_calls_are_counted(project, claude):
    claude.script = lambda seen: replies.stop("schema_enforcement_failed")
    outcome = project.ingest(posts(1))
    assert (outcome.calls, outcome.failed, outcome.cost_usd) == (2, 1, pytest.approx(claude.billed_usd))


def test_a_quote_that_is_not_in_the_message_is_dropped_and_counted(api, project):
    invented = [{"id": "hon-admits", "quote": "never said", "confidence": 1}]
    api.queue(replies.edited(lambda answer: answer.update(indicators=invented)))
    outcome = project.ingest(posts(1))
    assert (outcome.dropped_quotes, outcome.failed, project.query("MATCH ()-[d:DETECTED]->() RETURN d")) == (1, 0, [])
