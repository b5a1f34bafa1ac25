import shutil

import pytest

from tests.fake_claude import replies
from tests.questions import EVERY_KIND, chat
from tests.scenario import assert_sound, posts, scores, states, write_csv
from traitgraph import InputError, Project


@pytest.fixture
def file(project):
    return write_csv("a.csv", posts(5))


def test_a_batch_is_submitted_once_and_collected_by_a_later_command_anywhere(cli, project, claude, file, folder):
    first = cli("ingest", file, "--batch", "--json", code=3)
    cli("ingest", file, "--batch", code=3)
    cli("rescore", code=3)
    assert (first.json["submitted"], len(claude.batches), len(claude.requests)) == (5, 1, 5)
    assert "With --batch: $" in first.stderr

    claude.end_batches()
    shutil.rmtree(folder / ".traitgraph", ignore_errors=True)
    last = cli("ingest", file, "--batch", "--json").json

    assert (last["run"], last["cost_usd"]) == (first.json["run"], pytest.approx(claude.billed_usd))
    assert (len(claude.requests), states(project, "missing"), project.runs()[0].status) == (5, {}, "finished")
    assert_sound(project)


def test_a_plain_rescore_collects_too(project, claude, file):
    project.ingest(file, batch=True)
    with pytest.raises(InputError):
        project.undo()
    claude.end_batches()
    assert project.rescore().changed == 20
    assert (len(claude.requests), {run.status for run in project.runs()}) == (5, {"finished"})


@pytest.mark.parametrize(("limit", "value"), [("MAX_REQUESTS", 2), ("MAX_BYTES", 13_000)])
def test_batches_are_split_by_count_and_by_bytes(project, claude, file, monkeypatch, limit, value):
    monkeypatch.setattr(f"traitgraph.judges.claude.batches.{limit}", value)
    project.ingest(file, batch=True)
    assert [len(batch.requests) for batch in claude.batches] == [2, 2, 1]


def test_the_deep_tier_takes_two_rounds(cli, project, claude, file):
    claude.batches_end_at_once = True
    cli("ingest", file, "--batch", "--wait", "--tier", "deep")
    assert [{seen.model for seen in batch.requests} for batch in claude.batches] == [
        {"claude-opus-5-6"},
        {"claude-sonnet-5-6"},
    ]
    assert states(project, "missing") == {}


def test_late_results_are_stored_under_the_wording_that_they_were_asked_with(project, claude, rubric, file):
    project.ingest(file, batch=True)
    original = rubric.read()
    rubric.reword("compassion")
    claude.end_batches()

    project.rescore("ethos")

    assert (states(project, "stale"), states(project, "missing")) == ({"compassion": 5}, {})
    rubric.write(original)
    assert (states(project, "stale"), len(claude.requests)) == ({}, 5)


def test_requests_that_fail_in_a_batch_are_reported_and_asked_for_by_the_next_run(cli, project, claude, file):
    claude.batches_end_at_once = True
    claude.queue(replies.expired(), replies.error(500), replies.canceled(), replies.refusal())
    assert cli("ingest", file, "--batch", "--wait", "--json", code=3).json["failed"] == 4
    assert sum(score is not None for score in scores(project).values()) == 4

    cli("rescore", "--batch", "--wait")
    assert [len(batch.requests) for batch in claude.batches] == [5, 3]


def test_a_batch_whose_response_is_lost_is_found_and_not_bought_again(cli, project, claude, file):
    claude.on_batch_create = lambda batch: replies.drop()
    cli("ingest", file, "--batch", code=1)
    cli("ingest", file, "--batch", code=3)
    claude.end_batches()
    cli("ingest", file, "--batch")
    assert (len(claude.batches), states(project, "missing")) == (1, {})


def test_a_batch_that_never_arrived_is_sent_again_once_that_is_certain(cli, project, claude, file, graph):
    claude.refuse_batch_create = replies.error(500)
    cli("ingest", file, "--batch", code=1)
    claude.refuse_batch_create = None
    cli("ingest", file, "--batch", code=3)
    assert claude.batches == []

    graph("MATCH (b:Batch) SET b.created_at = b.created_at - duration({minutes: 6})")
    cli("ingest", file, "--batch", code=3)
    assert len(claude.batches) == 1


def test_max_cost_holds_for_a_batch_run_across_commands(project, claude, file):
    with Project(max_cost=0.06) as capped:
        assert [capped.ingest(file, batch=True).submitted for _ in range(2)] == [2, 0]


def test_an_interrupted_forced_batch_is_not_bought_again(project, claude, file):
    project.ingest(file)
    project.rescore(force=True, batch=True)
    project.rescore(force=True, batch=True)
    claude.end_batches()
    assert project.rescore(force=True, batch=True).changed == 20
    assert len(claude.batches) == 1


def test_a_limit_holds_for_all_rounds_of_a_batch_run(cli, project, claude, rubric, file):
    project.ingest(file)
    rubric.reword("honesty")
    cli("rescore", "--batch", "--limit", 2, code=3)
    claude.end_batches()
    cli("rescore", "--batch", "--limit", 2)
    claude.batches_end_at_once = True
    cli("rescore", "--batch", "--wait", "--limit", 1)
    assert ([len(batch.requests) for batch in claude.batches], states(project, "stale")) == ([2, 1], {"honesty": 2})


def test_a_relative_since_does_not_make_a_repeated_command_a_new_one(cli, project, claude, file):
    project.ingest(file)
    words = ("rescore", "--force", "--batch", "--since", "9999w")
    cli(*words, code=3)
    claude.end_batches()
    cli(*words)
    assert len(claude.batches) == 1


def test_answers_that_arrive_stale_are_refreshed_by_the_rescore_that_collects_them(project, claude, rubric, file):
    project.ingest(file, batch=True)
    rubric.reword("compassion")
    claude.end_batches()
    project.rescore()
    assert ([seen.traits for seen in claude.requests[5:]], states(project, "stale")) == ([("compassion",)] * 5, {})


def test_a_batch_that_this_key_cannot_read_does_not_block_other_work(project, claude, file):
    project.ingest(file, batch=True)
    claude.refuse_batch_reads = replies.error(404)
    assert project.ingest(posts(7)).changed == 8
    assert len(claude.requests) == 7


def test_a_collected_message_is_counted_once_whatever_its_calls_and_checks(project, claude, rubric):
    rubric.write(EVERY_KIND)
    project.ingest([chat(1, 3)], batch=True)
    claude.end_batches()
    outcome = project.rescore()
    assert (outcome.calls > 3, outcome.messages, outcome.done, outcome.scored) == (True, 3, 3, 3)


def test_a_trial_does_not_buy_what_a_batch_is_about_to_answer(cli, project, claude, rubric, file):
    project.ingest(file, batch=True)
    assert "5 of the sampled messages wait in a batch" in cli("try", code=2).stderr
    assert (project.plan_trial().calls, len(claude.requests)) == (0, 5)

    rubric.reword("compassion")
    assert project.trial(sample=2).outcome.calls == 2

    claude.end_batches()
    assert project.rescore(batch=True).submitted == 3
    assert "3 of the sampled messages wait in a batch" in cli("try", code=2).stderr
