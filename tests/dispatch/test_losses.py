"""A run that pays and gets no score stops, and one that gets scores does not."""

import threading

import pytest

from tests.dispatch.storeless import dispatch, number_of
from tests.fake_claude import replies
from tests.scenario import posts, write_csv
from traitgraph import Failed, JudgeIdentity, Project
from traitgraph.judges.claude.batches import ClaudeJudge
from traitgraph.judges.claude.connection import Connection
from traitgraph.judges.claude.judge import DEFAULT


@pytest.fixture(scope="module")
def shared_judge(_fake):
    return ClaudeJudge(DEFAULT, Connection(api_key=_fake.key, base_url=_fake.url), {})


@pytest.fixture
def judge(shared_judge, claude, monkeypatch):
    monkeypatch.setattr("traitgraph.dispatch.retries._FIRST_WAIT", 0.001)
    return shared_judge


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (replies.stop("max_tokens"), "Raise the setting max_output_tokens"),
        (replies.text("Nice weather."), "not JSON. If that cannot be put right, choose another --model"),
        (replies.refusal("reasoning_extraction"), "refused (reasoning_extraction)"),
        (replies.stop("schema_enforcement_failed"), "could not keep to the answer's schema"),
        (replies.unrelated_json(), "not a finished message"),
    ],
    ids=["cut off", "prose", "paid refusal", "sent twice", "unreadable"],
)
def test_it_stops_after_about_ten_calls_however_many_run_at_once(judge, claude, reply, named):
    claude.script = lambda seen: reply
    done = dispatch(judge, 100, concurrency=32)
    assert (done.stopped, named in done.cause, 10 <= len(claude.requests) <= 15) == ("judge", True, True), done.cause


@pytest.mark.parametrize("reply", [replies.error(400), replies.empty()], ids=["rejected", "paid"])
def test_a_paid_assessment_does_not_reset_the_count(judge, claude, reply):
    claude.script = lambda seen: None if seen.wants_report else reply
    done = dispatch(judge, 100, tier="deep")
    assert (done.stopped, "--tier standard" in done.cause) == ("judge", True)
    assert sum(bool(seen.cost_usd) for seen in claude.requests) == 10


def test_the_standard_tiers_scores_do_not_hide_a_deep_tier_that_gives_none(judge, claude):
    claude.score_with = lambda seen, trait: 1 if number_of(seen) % 2 else 0
    claude.script = lambda seen: replies.empty() if seen.assessment else None
    done = dispatch(judge, 100, tier="auto", concurrency=4)
    assert (done.stopped, done.scored > 0, sum(seen.wants_report for seen in claude.requests)) == ("judge", True, 5)


def test_failures_among_scores_and_free_refusals_stop_nothing(judge, claude):
    claude.script = lambda seen: replies.refusal() if number_of(seen) < 12 else number_of(seen) % 3 and replies.empty()
    done = dispatch(judge, 36, concurrency=1)
    assert (done.stopped, done.last_words) == (None, {"Refused": 12, "Failed": 16, "Scored": 8})


def test_one_break_that_takes_every_call_in_flight_is_one_loss(judge, claude):
    all_in_flight, broken = threading.Barrier(12), set()

    def break_once(seen):
        if number_of(seen) and seen.message not in broken:
            broken.add(seen.message)
            all_in_flight.wait(20)
            return replies.drop()
        return None

    claude.script = break_once
    assert dispatch(judge, 13).scored == 13


@pytest.mark.parametrize(("new_ones_fail", "scored", "calls"), [(False, 5, 15), (True, 0, 13)])
def test_messages_that_always_fail_neither_block_the_rest_nor_are_all_bought_again(
    judge, claude, new_ones_fail, scored, calls
):
    claude.script = lambda seen: replies.empty() if new_ones_fail or number_of(seen) < 30 else None
    done = dispatch(judge, 35, failed_before=30, concurrency=1)
    assert (done.stopped, done.scored, len(claude.requests)) == ("judge", scored, calls)


def test_a_users_own_judge_that_is_not_paid_may_fail_as_often_as_it_likes():
    class Picky:
        identity = JudgeIdentity(kind="picky")

        def judge(self, request):
            return Failed(cause="not this one")

    assert dispatch(Picky(), 30).last_words == {"Failed": 30}


def test_the_command_names_the_cause_and_the_remedy(cli, project, claude):
    claude.script = lambda seen: replies.stop("max_tokens")
    said = " ".join(cli("ingest", write_csv("a.csv", posts(30)), code=1).stderr.split())
    assert "after 10 of 30 messages: 10 paid calls in a row gave no score, because the answer was cut off" in said
    assert (len(claude.requests), "Once that is put right" in said) == (10, True)


def test_a_batch_that_gave_no_score_is_not_followed_by_another(project, claude):
    claude.batches_end_at_once = True
    claude.script = lambda seen: replies.empty()
    with Project(max_cost=0.4) as capped:
        outcome = capped.apply(capped.plan_ingest(posts(40), batch=True), wait=True)
    assert (outcome.stopped, "the answer is empty" in outcome.stop_cause, len(claude.batches)) == ("judge", True, 1)
