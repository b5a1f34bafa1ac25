"""Commands that meet a run which is still at work, or which died."""

import getpass
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.fake_claude import replies
from tests.scenario import assert_sound, hold_after, paid_twice, posts, scores, states, until
from traitgraph import InputError, Project

pytestmark = pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")


@pytest.fixture
def edited(project, claude, rubric):
    """Thirty scored messages whose honesty has gone stale, and the scores that they had."""
    project.ingest(posts(30))
    rubric.reword("honesty")
    claude.reset()
    claude.answers_differently()
    return scores(project)


@pytest.fixture
def beside():
    """Starts a project's method on a thread, as a teammate's command."""

    def call(method, *arguments, settings=None, **options):
        with Project(**settings or {"concurrency": 2}) as other:
            return getattr(other, method)(*arguments, **options)

    with ThreadPoolExecutor() as pool:
        yield lambda *arguments, **options: pool.submit(call, *arguments, **options)


def test_a_bare_undo_is_refused_while_the_latest_run_has_a_batch_out(edited, project, cli):
    run = project.rescore(batch=True).run
    assert f"run {run} still has a batch out" in cli("undo", code=2).stderr
    assert scores(project) == edited


def test_a_bare_undo_that_would_only_remove_scores_says_so_and_asks(project, claude, cli, monkeypatch):
    project.ingest(posts(2))
    monkeypatch.setattr("traitgraph_cli.paying.can_ask", lambda: True)
    assert "8 scores that replaced none" in cli("undo", input="n\n", code=1).stderr
    project.rescore(force=True)
    assert "replaced none" not in cli("undo").stderr
    assert states(project, "missing") == {}
    monkeypatch.setattr("traitgraph_cli.paying.can_ask", lambda: False)
    assert "replaced none" in cli("undo").stderr
    assert set(states(project, "missing").values()) == {2}


def test_undo_is_refused_while_a_run_is_at_work_and_runs_says_whose_it_is(edited, project, claude, cli, beside):
    release = hold_after(claude, 0)
    slow = beside("rescore")
    until(lambda: claude.requests)
    live = project.runs()[0]
    refusals = [cli("undo", *named, code=2).stderr for named in ([], [live.id])]
    listed = " ".join(cli("runs").stdout.split())
    release.set()

    assert all(f"run {live.id} " in each and "at work" in " ".join(each.split()) for each in refusals)
    assert "at work;" in listed and live.started_by.startswith(f"{getpass.getuser()}@") and live.started_by in listed
    assert (slow.result().changed, project.runs()[0].alive, project.undo().restored) == (30, False, 30)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_other_signals_end_a_run_as_gently_as_ctrl_c(edited, project, claude, spawn, name):
    release, number = hold_after(claude, 3), getattr(signal, name)
    process = spawn("rescore", "--concurrency", 4, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    until(lambda: len(claude.requests) == 7)
    process.send_signal(number)
    assert any("answers in flight" in line for line in process.stderr)
    process.send_signal(number)
    release.set()

    assert process.wait() == 128 + number
    assert (project.rescore().calls, paid_twice(claude)) == (23, 0)


def test_the_repeat_of_a_killed_run_continues_it_and_one_undo_reverts_both(edited, project, claude, spawn, graph):
    release = hold_after(claude, 15)
    process = spawn("rescore", "--concurrency", 1)
    until(lambda: len(claude.requests) == 16)
    until(lambda: graph("MATCH (l:TgLease {unanswered: 1}) RETURN l"))
    process.kill()
    process.wait()
    release.set()

    dead = project.runs()[0]
    assert (dead.status, dead.alive, project.rescore().run) == ("running", False, dead.id)
    assert dead.possibly_billed == project.runs()[0].possibly_billed == 1
    assert (project.undo().restored, scores(project)) == (30, edited)


def test_a_run_on_another_machine_is_alive_until_its_lease_runs_out(edited, project, graph):
    run = project.runs()[0].id
    lease = "MERGE (l:TgLease {token: 't', run: $run, machine: 'far', pid: 1, traits: ['score honesty'], deleted: []})"
    for seconds, alive in ((30, True), (-1, False)):
        graph(f"{lease} SET l.until = datetime() + duration({{seconds: $seconds}})", run=run, seconds=seconds)
        assert project.runs()[0].alive is alive
    assert project.rescore().changed == 30
    assert graph("MATCH (l:TgLease) RETURN l") == []


def test_a_run_that_was_taken_for_dead_stops(edited, project, claude, graph):
    claude.latency = 0.3
    claude.script = lambda seen: graph("MATCH (l:TgLease) DELETE l") and None
    with Project(concurrency=1) as slow:
        outcome = slow.rescore()
    assert (outcome.stopped, outcome.changed) == ("store", len(claude.requests))
    assert outcome.changed < 30


@pytest.mark.parametrize("options", [{}, {"batch": True}, {"force": True, "traits": "honesty"}], ids=str)
def test_the_same_rescore_twice_at_once_pays_once(edited, project, claude, beside, options):
    claude.latency = 0.02
    plans = [project.plan_rescore(**options) for _ in range(1 if options.get("force") else 2)]
    both = [beside("apply", plan) for plan in plans]
    if options.get("force"):
        until(lambda: claude.requests)
        both.append(beside("rescore", **options))
    for each in both:
        each.result()
    claude.end_batches()
    project.rescore()
    assert (len(claude.requests), states(project, "stale")) == (30, {})


def test_runs_on_other_traits_or_messages_work_side_by_side(edited, project, claude, beside):
    release = hold_after(claude, 0)
    runs = [beside("rescore"), beside("rescore", "pathos", force=True), beside("ingest", posts(3, start=30))]
    until(lambda: len(claude.requests) == 3)
    release.set()
    assert all(each.result().complete for each in runs)
    assert_sound(project)


def test_a_deleted_message_is_not_sent_beyond_the_calls_in_flight(edited, project, claude, beside):
    release = hold_after(claude, 1)
    slow = beside("rescore")
    until(lambda: len(claude.requests) == 3)
    assert project.delete(project.ids()) == 30
    release.set()
    assert (slow.result().stopped, len(claude.requests)) == (None, 3)


def test_a_second_edit_during_a_rescore_wins(edited, project, claude, rubric, beside, caplog):
    release = hold_after(claude, 0)
    first = beside("rescore")
    until(lambda: claude.requests)
    rubric.reword("honesty")
    second = beside("rescore")
    until(lambda: "Waiting for run" in caplog.text)
    release.set()
    assert (first.result().changed, second.result().changed, states(project, "stale")) == (30, 30, {})


@pytest.mark.parametrize("change", ["rename", "take over"])
def test_undo_puts_back_the_dimensions_and_frees_the_names(project, claude, rubric, graph, folder, change):
    def derived():
        nodes = graph("MATCH (e:Evaluation) RETURN properties(e) AS node ORDER BY e.id")
        return [{k: v for k, v in row["node"].items() if k.startswith(("dim_", "flags_"))} for row in nodes]

    def with_rubric(name, *traits):
        lines = "".join(f"  {each}: {{polarity: positive, description: Is it?}}\n" for each in traits)
        (folder / f"{name}.yaml").write_text(f"name: {name}\ntraits:\n{lines}")
        return Project(rubric=f"{name}.yaml")

    project.ingest(posts(3))
    before = derived()
    if change == "rename":
        rubric.edit("      honesty:", "      candour:")
        project.rescore()
    else:
        with with_rubric("other", "honesty", "candour") as other:
            other.rescore(take_over=True)
    after = derived()

    undone = project.undo()
    assert derived() == before != after
    redone = project.undo(undone.run)
    assert derived() == after
    project.undo(redone.run)
    with with_rubric("third", "candour") as free, with_rubric("fourth", "honesty") as taken:
        assert free.plan_rescore().calls == 3
        with pytest.raises(InputError, match="belong to support"):
            taken.plan_rescore()


@pytest.mark.parametrize(("poisoned", "attempts"), [(3, 1), (12, 2)])
def test_messages_that_always_get_a_500_do_not_hold_up_the_rest(edited, claude, poisoned, attempts):
    bad = []

    def poison(seen):
        bad.extend([seen.message] if len(bad) < poisoned and seen.message not in bad else [])
        return replies.error(500, retry_after=0) if seen.message in bad else None

    claude.script = poison
    with Project(concurrency=1) as one_by_one:
        assert [one_by_one.rescore().changed for _ in range(attempts)][-1] == 30 - poisoned


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("failure", [replies.text("No."), replies.refusal()], ids=["prose", "refusal"])
def test_force_again_after_a_failure_asks_only_for_that_one(project, claude, batch, failure):
    project.ingest(posts(20))
    claude.batches_end_at_once = True
    claude.queue(failure)
    outcomes = [project.apply(project.plan_rescore(force=True, batch=batch), wait=batch) for _ in range(3)]
    assert [(each.calls, each.failed) for each in outcomes] == [(20, 1), (1, 0), (20, 0)]


def test_a_run_that_sleeps_past_its_lease_repeats_only_its_calls_in_flight(edited, project, claude, spawn, graph):
    release = hold_after(claude, 10)
    sleeper = spawn("rescore", "--concurrency", 4)
    until(lambda: len(claude.requests) == 14)
    # Between two renewals, so that it holds no lock in the store.
    renewed = graph("MATCH (l:TgLease) RETURN l.until")
    until(lambda: graph("MATCH (l:TgLease) RETURN l.until") != renewed)
    sleeper.send_signal(signal.SIGSTOP)
    graph("MATCH (l:TgLease) SET l.until = datetime() - duration('PT1S')")
    release.set()

    assert project.rescore().complete
    calls = len(claude.requests)
    time.sleep(2)
    sleeper.send_signal(signal.SIGCONT)

    assert "took it for dead" in sleeper.communicate()[1]
    assert (len(claude.requests), paid_twice(claude), project.runs()[0].status) == (calls, 4, "finished")
