"""An ingest starts to score while it stores the rest."""

import threading

import pytest

from tests.scenario import assert_sound, posts, states, until
from traitgraph import Project, StoreError
from traitgraph.intake import staging, storing
from traitgraph.store import selecting


@pytest.fixture
def pages_of_four(monkeypatch):
    monkeypatch.setattr(staging, "PAGE", 4)
    monkeypatch.setattr(selecting.in_pages, "__defaults__", (4,))


@pytest.fixture
def before_each_page(monkeypatch, pages_of_four):
    """Takes a function to call with each page's number, before that page is written."""

    def install(action):
        write, numbers = storing.add_messages, iter(range(100))
        monkeypatch.setattr(
            storing, "add_messages", lambda *given, **named: (action(next(numbers)), write(*given, **named))[1]
        )

    return install


def stored(graph):
    return graph("MATCH (e:Evaluation) RETURN count(e) AS n")[0]["n"]


def test_judging_starts_before_all_is_stored_and_progress_stays_on_the_callers_thread(
    graph, claude, rubric, before_each_page
):
    threads = set()
    before_each_page(lambda number: until(lambda: number < 2 or claude.requests, 20))
    with Project(on_progress=lambda *_: threads.add(threading.current_thread())) as project:
        outcome = project.ingest(posts(14))
        assert (outcome.intake.new, outcome.calls, outcome.changed, outcome.complete) == (14, 14, 56, True)
        assert threads == {threading.current_thread()}
        assert_sound(project)


def test_a_run_that_stops_early_still_stores_all_of_its_input(graph, claude, rubric, pages_of_four):
    with Project(max_cost=0.0001) as project:
        outcome = project.ingest(posts(14))
    assert (outcome.stopped, outcome.intake.new, stored(graph)) == ("budget", 14, 14)


def test_a_failure_to_store_a_later_page_loses_no_answer(project, graph, claude, before_each_page):
    def fail_the_third(number):
        if number == 2:
            until(lambda: claude.requests, 20)
            raise StoreError("the disk is full.")

    before_each_page(fail_the_third)
    with pytest.raises(StoreError, match="the disk is full"):
        project.ingest(posts(14))
    with Project() as again:
        again.ingest(posts(14))
        assert (len(claude.requests), states(again, "missing")) == (14, {})


def test_a_message_that_another_command_stores_first_still_gets_its_free_scores(graph, rubric, before_each_page):
    rows = [row | {"trait_honesty": 0.75} for row in posts(6)]
    with Project(judge="offline") as project, Project(judge="none") as other:
        before_each_page(lambda number: number or other.ingest(posts(1)))
        outcome = project.ingest(rows)
        assert (outcome.intake.new, outcome.intake.imported, outcome.changed, outcome.scored) == (5, 6, 18, 6)
        assert (states(project, "imported"), states(project, "missing")) == ({"honesty": 6}, {})
        assert_sound(project)


def test_free_scores_can_be_undone(graph, rubric):
    with Project(judge="offline") as project:
        outcome = project.ingest(posts(5))
        assert (outcome.done, outcome.changed, project.runs()[0].changed) == (5, 20, 20)
        assert_sound(project)
        assert project.undo().removed == 20
