"""A tuning that is stopped, killed or let down by its judge keeps what it paid for."""

import threading
from collections import Counter

import pytest

from tests.fake_claude import replies
from tests.scenario import until
from tests.tuning import world
from tests.tuning.world import GOOD, HELD_OUT, LEARNING, is_proposal, proposals, proposer_says
from traitgraph import TraitgraphError


def asked_twice(api):
    return sum(times - 1 for times in Counter(repr(seen.body) for seen in api.requests).values())


def test_a_kill_right_after_the_proposal_costs_only_the_call_in_flight(labelled, claude, spawn):
    proposer, release = claude.script, threading.Event()
    claude.script = lambda seen: release.wait(60) and None if world.RULE in seen.system else proposer(seen)
    process = spawn("tune", "helpful", "--concurrency", 1)
    until(lambda: any(world.RULE in seen.system for seen in claude.requests))
    process.kill()
    process.wait()
    release.set()

    assert labelled.tune("helpful").recommended
    assert (len(proposals(claude)), asked_twice(claude)) == (1, 1)


def test_each_kind_of_stop_says_why_and_the_next_run_goes_on_from_there(labelled, claude, rubric, cli):
    def answers(proposal, *, failing=()):
        proposer_says(claude, proposal)
        proposer = claude.script
        claude.script = lambda seen: (
            proposer(seen) if is_proposal(seen) or world.number_of(seen) not in failing else replies.text("No.")
        )

    answers(GOOD, failing=LEARNING[:5])
    assert "the judge left 5 of 20 unanswered" in cli("tune", "helpful", code=3).stderr

    # Enough for any call to the judge, and not for the most that the proposer could write.
    answers(replies.stop("max_tokens"))
    stopped = cli("tune", "helpful", "--max-cost", 0.3, "--json", code=3)
    assert (stopped.json["verdict"], stopped.json["calls"], proposals(claude)) == ("stopped", 5, [])
    assert "the budget was reached after 5 of" in stopped.stderr

    assert "the proposer gave no answer (the answer was cut off" in labelled.tune("helpful").outcome.stop_cause

    answers(GOOD, failing=HELD_OUT[-1:])
    plan = labelled.plan_tuning("helpful", apply=True)
    rubric.edit("too vague", "much too vague")
    with pytest.raises(TraitgraphError, match="was edited while the tuning ran"):
        labelled.apply(plan)

    # One message failed twice under each wording, and is left out for good.
    tuned = labelled.tune("helpful", apply=True)
    assert (tuned.applied, tuned.held_out.n, tuned.outcome.calls) == (True, 19, 0)
    assert (world.RULE in rubric.read(), "much too vague" in rubric.read()) == (True, True)
    assert asked_twice(claude) == 5 + 1 + 2
