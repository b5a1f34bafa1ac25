"""Real processes, really killed. After each fault the store is sound, and the same command finishes the job."""

import random
import signal
import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from tests.scenario import assert_sound, hold_after, paid_twice, posts, scores, states, until, write_csv
from traitgraph import Project, Selection, StoreError
from traitgraph.store.selecting import selected_ids

pytestmark = pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")


def test_ctrl_c_awaits_and_saves_the_answers_in_flight(spawn, api, project):
    release = hold_after(api, 3)
    process = spawn("ingest", write_csv("a.csv", posts(30)), "--concurrency", 4)
    until(lambda: len(api.requests) == 7)

    process.send_signal(signal.SIGINT)
    assert any("Ctrl-C again" in line for line in process.stderr)
    release.set()

    assert process.wait() == 130
    assert set(states(project, "current").values()) == {7}
    assert project.ingest("a.csv").calls == 23
    assert (paid_twice(api), len(project.runs())) == (0, 1)
    assert_sound(project)


def test_a_second_ctrl_c_quits_now_and_keeps_what_had_arrived(spawn, project, claude):
    release = hold_after(claude, 3)
    process = spawn("ingest", write_csv("a.csv", posts(10)), "--concurrency", 2)
    until(lambda: len(claude.requests) == 5)

    process.send_signal(signal.SIGINT)
    assert any("Ctrl-C again" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)

    assert process.wait(30) == 130
    release.set()
    project.ingest("a.csv")
    assert paid_twice(claude) == 2


def test_kill_9_costs_only_the_calls_in_flight(spawn, api, project):
    api.latency, moments = 0.03, random.Random(7)
    write_csv("a.csv", posts(150))
    for _ in range(3):
        target = len(api.requests) + moments.randrange(10, 45)
        process = spawn("ingest", "a.csv", "--concurrency", 3)
        until(lambda target=target: len(api.requests) >= target)
        process.kill()
        process.wait()
        assert_sound(project)

    project.ingest("a.csv")

    assert states(project, "missing") == {}
    assert paid_twice(api) <= 3 * 3
    assert_sound(project)


def test_a_crash_between_creating_a_batch_and_recording_it_costs_nothing(spawn, project, claude):
    process = spawn("ingest", write_csv("a.csv", posts(4)), "--batch")
    claude.on_batch_create = lambda batch: process.kill() or (process.wait() and None)
    assert process.wait() == -signal.SIGKILL
    assert project.query("MATCH (b:Batch) RETURN b.id AS id") == [{"id": None}]

    assert project.ingest("a.csv", batch=True).submitted == 0
    claude.end_batches()
    project.ingest("a.csv", batch=True)

    assert (len(claude.batches), states(project, "missing")) == (1, {})
    assert_sound(project)


def test_two_processes_ingest_one_file_into_a_database_that_has_no_store_yet(spawn, project, claude):
    write_csv("a.csv", posts(120))
    both = [spawn("ingest", "a.csv") for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0], [process.stderr.read() for process in both]
    assert (project.status().messages, states(project, "missing")) == (120, {})
    assert project.query("MATCH (a:Agent) RETURN count(a) AS n") == [{"n": 3}]
    assert_sound(project)


def test_two_processes_rescore_different_dimensions_and_no_update_is_lost(spawn, project, claude, rubric):
    project.ingest(posts(60))
    rubric.reword("honesty")
    rubric.reword("compassion")
    claude.requests.clear()
    # In step, so that both write the same nodes at the same moment.
    claude.score_with = lambda seen, trait: 0.111
    barriers = {post["content"]: threading.Barrier(2, timeout=60) for post in posts(60)}
    claude.script = lambda seen: barriers[seen.message].wait() and None

    both = [spawn("rescore", "--traits", name, "--concurrency", 1) for name in ("ethos", "pathos")]

    assert [process.wait() for process in both] == [0, 0]
    assert (len(claude.requests), states(project, "stale")) == (120, {})
    assert set(scores(project, ["honesty", "compassion"]).values()) == {0.111}
    assert_sound(project)


def test_a_score_set_by_another_run_since_the_plan_stays(project, claude, rubric, graph):
    project.ingest(posts(1))

    def overtake(seen):
        claude.script = None
        # As if this run had been taken for dead.
        graph("MATCH (l:TgLease) SET l.traits = []")
        claude.score_with = lambda seen, trait: 0.25
        with Project() as other:
            other.rescore("honesty", force=True)
        claude.score_with = lambda seen, trait: 0.75

    claude.script = overtake
    outcome = project.rescore("ethos", force=True)

    assert (outcome.changed, outcome.overtaken) == (1, 1)
    assert scores(project, ["honesty", "pressure"]) == {("m0", "honesty"): 0.25, ("m0", "pressure"): 0.75}


class Cable:
    """Carries Bolt to the test server until it is cut."""

    def __init__(self, uri):
        self._target, self._ends = urlsplit(uri), []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.uri = f"bolt://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self, *, for_good=True):
        for end in [*[self._listener] * for_good, *self._ends]:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                far = socket.create_connection((self._target.hostname, self._target.port))
                self._ends += [near, far]
                for pair in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=pair, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)


def test_when_neo4j_is_unreachable_the_run_stops_asking_and_keeps_its_answers(api, project, server, monkeypatch):
    cable = Cable(server.uri)
    api.latency = 0.05
    api.script = lambda seen: cable.cut() if len(api.requests) == 10 else None
    with monkeypatch.context() as through_cable:
        through_cable.setenv("NEO4J_URI", cable.uri)
        through_cable.setattr("traitgraph_graph.store._RETRY_SECONDS", 0)
        with Project(concurrency=2) as cut_off, pytest.raises(StoreError, match="Every answer that was paid for"):
            cut_off.ingest(posts(300))
    paid = len(api.requests)
    api.latency = 0

    assert paid < 150
    assert set(states(project, "current").values()) == {paid}
    assert project.ingest(posts(300)).calls == 300 - paid
    assert_sound(project)


def test_a_streamed_read_is_retried_when_its_connection_breaks(project, claude, server, monkeypatch):
    project.ingest(posts(3))
    cable = Cable(server.uri)
    monkeypatch.setenv("NEO4J_URI", cable.uri)
    with Project() as through_cable:
        store = through_cable._connection.store()
        cable.cut(for_good=False)
        assert len(list(selected_ids(store, Selection()))) == 3
    cable.cut()


def test_a_failure_of_tls_is_named_as_one(cli, graph, server, monkeypatch):
    listener = socket.create_server(("127.0.0.1", 0))

    def answer_in_the_clear():
        with suppress(OSError):
            while True:
                with listener.accept()[0] as client:
                    client.recv(4096)
                    client.sendall(b"This port speaks no TLS.")

    threading.Thread(target=answer_in_the_clear, daemon=True).start()
    monkeypatch.setenv("NEO4J_URI", f"bolt+s://127.0.0.1:{listener.getsockname()[1]}")
    with listener:
        assert "no encrypted connection" in cli("status", code=1).stderr
