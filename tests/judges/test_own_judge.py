"""What a user's own judge is given, and what it can say back."""

import time

from tests.scenario import posts, scores
from traitgraph import JudgeIdentity, Project, RateLimited, Score, Scored


class Own:
    identity = JudgeIdentity(kind="own")

    def __init__(self, *first):
        self.first, self.messages, self.times = list(first), [], []

    def judge(self, request):
        self.messages.append(request.message)
        self.times.append(time.monotonic())
        if self.first:
            return self.first.pop(0)
        return Scored(scores={each.name: Score(request.message.meta.get("rating", 0)) for each in request.traits})


def test_it_gets_the_meta_and_not_the_author_at_ingest_at_a_rescore_and_in_passing(graph, rubric):
    judge, rows = Own(), [posts(1)[0] | {"rating": 1, "queue": "billing"}]
    with Project(judge=judge) as project:
        project.ingest(rows)
        project.rescore(force=True)
        project.deep(sources=rows)
        assert set(scores(project).values()) == {1}
    assert [(each.meta, each.agent) for each in judge.messages] == [({"rating": 1, "queue": "billing"}, None)] * 3


def test_it_can_ask_the_run_to_slow_down_and_loses_no_message(graph, rubric):
    judge = Own(RateLimited(wait=0.3), *[RateLimited(wait=0)] * 6)
    with Project(judge=judge) as project:
        outcome = project.ingest(posts(3))
    assert (outcome.complete, outcome.scored, outcome.calls, len(judge.messages)) == (True, 3, 3, 10)
    assert judge.times[1] - judge.times[0] >= 0.3
