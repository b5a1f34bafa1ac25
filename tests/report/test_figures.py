"""The report works out in one pass what the ready-made queries work out one by one. They must agree."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from tests.scenario import TRAITS, posts
from traitgraph import Project
from traitgraph.report.gather import gather
from traitgraph.selection import EVERYTHING
from traitgraph.store.reading import score_pages


def uneven_rows(days):
    """Some lack a score, a time or an agent, and the agents differ in size and in quality."""
    draw = random.Random(days)
    for row in posts(90):
        agent = draw.choice([0, 0, 0, 1, 1, 2, 3, 4, None])
        written = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=days * draw.random())
        row |= {"agent": None if agent is None else f"agent-{agent}", "created_at": written.isoformat()}
        scores = {f"trait_{name}": round(draw.random() ** (1 + (agent or 0)), 2) for name in TRAITS}
        kept = ("id", "content")
        yield {key: value for key, value in (row | scores).items() if key in kept or draw.random() > 0.08}


@pytest.mark.parametrize("days", [12, 100, 400])
def test_the_figures_are_those_of_the_queries(graph, rubric, monkeypatch, days):
    monkeypatch.setattr(score_pages, "_PAGE", 30 if days == 12 else 17)
    with Project(judge="none") as project:
        rows = list(uneven_rows(days))
        project.ingest(rows[:20])
        # The first twenty are then on another scale for this trait, and must be left out of it.
        rubric.edit("polarity: negative", "polarity: positive")
        project.ingest(rows[20:])
        contents = gather(project._view(), project._judges, EVERYTHING, 500, lambda *_: None)

        means = [(row["name"], row["scored"], row["mean"], row["margin"]) for row in project.query("means")]
        for each, expected in zip(contents.distributions, means, strict=True):
            assert (each.measure.name, f"{each.n} of 90", each.mean, each.margin) == pytest.approx(expected)
        assert len(contents.rankings) == 7
        for ranking in contents.rankings:
            queried = project.query("ranking", {"trait": ranking.measure.name, "first": "worst"})
            for (agent, rating), row in zip(ranking.agents.items(), queried, strict=True):
                assert (agent, *vars(rating).values()) == pytest.approx(tuple(row.values()))
        assert len(contents.trends) == 2
        for trend in contents.trends:
            queried = project.query("trend", {"trait": trend.distribution.measure.name})
            for period, row in zip(trend.periods, queried, strict=True):
                assert vars(period) == pytest.approx(row)
        flagged = [row["id"] for row in project.query("flagged", {"top": 90})]
        assert contents.flagged == len(flagged)
        assert {each.id for each in contents.samples[: len(flagged)]} == set(flagged)

        few = gather(project._view(), project._judges, EVERYTHING, 12, lambda *_: None)
        worst = {project.query("worst", {"trait": name})[0]["id"] for name, *_ in means}
        assert worst <= {each.id for each in few.samples}
