"""The recipe of `docs/architecture.md`: a prompt and a schema get plans, budgets, batches and reuse.

First make a `RunSpec` with `RunSpec.asking`, and write each call as a `WritingRequest`: instructions, a text and a JSON
Schema. Add the spec's purpose to `Purpose` in `store/judgments.py`, and to `UNATTACHED` if its answers are about no
stored message. Then write a `Job` whose `do` opens a `RunSession`, and calls `ask` for requests, `score` for stored
messages or `answers` for others. Plan with a `Forecast` that holds the job, and a `Forecaster` that is given the same
calls.
"""

import json
from dataclasses import dataclass, replace

import pytest

from tests.fake_claude import replies
from tests.scenario import posts
from traitgraph import Forecast, Project
from traitgraph.judges.protocol import NO_RUBRIC, WritingRequest
from traitgraph.scoring.forecast import Forecaster, Job
from traitgraph.scoring.session import RunSession
from traitgraph.scoring.spec import RunSpec
from traitgraph.store.catalog import read_catalog
from traitgraph.store.runs import new_run_id

SCHEMA = {
    "type": "object",
    "properties": {"title": {"type": "string"}},
    "required": ["title"],
    "additionalProperties": False,
}
TEXTS = ["The parcel is late.", "I was billed twice.", "Where is my refund?"]


@dataclass(frozen=True, kw_only=True)
class TitlesJob(Job):
    spec: RunSpec
    requests: list

    def do(self, plan, context):
        with RunSession(plan, self, context.connection.store(), context) as session:
            answers = session.ask(self.spec, self.requests)
        return [each and each.assessment and json.loads(each.assessment)["title"] for each in answers]


def plan_titles(project, *, batch=False):
    context = project._context
    store = context.connection.store()
    judge = context.judges.today(read_catalog(store))
    spec = replace(RunSpec.asking(new_run_id(), judge, NO_RUBRIC, "proposal", "standard"), batch=batch)
    requests = [WritingRequest(instructions="Give this a title.", text=text, schema=SCHEMA) for text in TEXTS]
    job = TitlesJob(command="titles", run=spec.run, spec=spec, requests=requests)
    plan = Forecast(judge=judge.identity, _job=job)
    Forecaster(plan, job, store, context).ask(spec, requests)
    return plan


@pytest.fixture(autouse=True)
def _answers(project, claude):
    project.ingest(posts(1))
    claude.script = lambda seen: replies.text('{"title": "Trouble"}')


def test_it_is_priced_asked_and_not_paid_for_again(project, claude):
    plan = plan_titles(project)
    assert (plan.calls, plan.cost_usd > 0, project.apply(plan)) == (3, True, ["Trouble"] * 3)
    again = plan_titles(project)
    assert (again.calls, project.apply(again), len(claude.requests)) == (0, ["Trouble"] * 3, 1 + 3)


def test_an_answer_of_another_shape_is_a_failure_and_is_asked_for_again(project, claude):
    claude.script = lambda seen: replies.text('{"heading": 3}')
    assert (project.apply(plan_titles(project)), plan_titles(project).calls) == ([None] * 3, 3)


def test_it_keeps_to_a_ceiling(claude):
    with Project(max_cost=0.000001) as capped:
        assert (capped.apply(plan_titles(capped)), len(claude.requests)) == ([None] * 3, 1)


def test_it_goes_in_a_batch(project, claude):
    assert project.apply(plan_titles(project, batch=True)) == [None] * 3
    assert plan_titles(project, batch=True).waiting == 3
    claude.end_batches()
    assert (project.apply(plan_titles(project, batch=True)), len(claude.requests)) == (["Trouble"] * 3, 1 + 3)
