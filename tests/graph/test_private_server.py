"""The server that starts by itself. A start takes seconds, so each test follows one server through several events."""

import stat
import subprocess
import sys
import urllib.request
from pathlib import Path

import psutil
import pytest

from tests.scenario import assert_sound, posts, snapshot, states, until, without_edge_ids, write_csv
from traitgraph import Project
from traitgraph_graph.server import java


@pytest.fixture
def private(folder):
    with Project() as project:
        server = project._connection.server
    yield server
    server.stop()


def test_from_a_killed_first_start_to_the_idle_stop(cli, spawn, private, folder, monkeypatch):
    monkeypatch.setenv("TRAITGRAPH_IDLE_MINUTES", "0.05")
    subprocess.run(["git", "init", "-q"], check=True)
    write_csv("a.csv", posts(5))
    cli("status")
    assert "no store" in cli("db", "status").stdout
    assert not private.home.exists()

    first = spawn("ingest", "a.csv")
    until(lambda: (private.home / "data" / "databases").exists(), seconds=300)
    first.kill()
    private.process().kill()

    both = [spawn("ingest", "a.csv") for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]
    assert sum("Starting the private" in process.stderr.read() for process in both) == 1
    with Project() as project:
        assert project.status().messages == 5
        listening = {each.laddr.ip for each in private.process().net_connections("inet")}
        assert listening <= {"127.0.0.1", "::ffff:127.0.0.1"}
        settings = "SHOW SETTINGS YIELD name, value WHERE name =~ '.*(usage_report|telemetry|fleet_[a-z]+.enabled).*'"
        reporting = [
            row for row in project.query(settings + " RETURN name, value") if row["value"] in ("true", "false")
        ]
        assert {row["value"] for row in reporting} == {"false"}
        assert not any(name.startswith("ANTHROPIC") for name in private.process().environ())
    password = cli("db", "env", "--json").json["NEO4J_PASSWORD"]
    assert (private.home / "password").read_text() == password
    assert stat.S_IMODE((private.home / "password").stat().st_mode) == 0o600
    assert subprocess.check_output(["git", "status", "--porcelain"], text=True) == "?? a.csv\n"
    until(lambda: private.process() is None)


def test_from_a_kill_in_mid_run_to_a_backup_and_its_restore(cli, spawn, private, claude, rubric, folder, monkeypatch):
    monkeypatch.setenv("TRAITGRAPH_IDLE_MINUTES", "0.01")
    monkeypatch.setattr("traitgraph_graph.store._RETRY_SECONDS", 0)
    cli("db", "start")
    process = private.process()
    with pytest.raises(psutil.TimeoutExpired):
        process.wait(3)

    monkeypatch.setenv("TRAITGRAPH_IDLE_MINUTES", "30")
    claude.script = lambda seen: process.kill() if any(each is seen for each in claude.requests[9:10]) else None
    assert "Every answer that was paid for" in cli("ingest", write_csv("a.csv", posts(40)), code=1).stderr
    assert "Saved " in cli("ingest", "a.csv").stderr
    assert len(claude.requests) == 40
    with Project() as project:
        assert_sound(project)
        saved = without_edge_ids(snapshot(project))
        assert "another program is connected" in cli("db", "backup", "store.dump", code=1).stderr

    cancelled = spawn("db", "backup", "store.dump")
    until(lambda: list(folder.glob(".traitgraph-*")) and java.find(private.home, admin=True))
    cancelled.terminate()
    assert (cancelled.wait(), list(folder.glob(".traitgraph-*")), java.find(private.home, admin=True)) == (
        143,
        [],
        None,
    )

    cli("db", "backup", "store.dump")
    assert "exists already" in cli("db", "backup", "store.dump", code=2).stderr
    cli("delete", "--where", "true", "--yes")
    assert "--yes" in cli("db", "restore", "store.dump", code=2).stderr
    (folder / "cut.dump").write_bytes((folder / "store.dump").read_bytes()[:5000])
    cli("db", "restore", "cut.dump", "--yes", code=1)
    assert cli("db", "status", "--json").json["messages"] == 0
    assert "Restored 40 messages" in cli("db", "restore", "store.dump", "--yes").stdout
    with Project() as project:
        assert (without_edge_ids(snapshot(project)), states(project, "stale")) == (saved, {})


def test_a_store_from_the_first_release_still_opens_and_can_be_browsed(cli, private):
    cli("db", "restore", Path(__file__).parents[1] / "store" / "demo-0.1.dump")

    traits = cli("status", "--json").json["traits"]
    assert (len(traits), {each["current"] for each in traits.values()}) == (12, {40})
    assert cli("rescore", "--json").json["calls"] == 0
    assert [run["command"] for run in cli("runs", "--json").json] == ["rescore", "try", "ingest"]
    assert cli("diff", "--json").json["traits"]["compassion"]["moved"]
    assert cli("undo", "--json").json["restored"] == 40
    demo = Path(sys.modules["traitgraph_cli"].__file__).with_name("demo_messages.csv")
    assert cli("ingest", demo, "--json").json["known"] == 40

    printed = cli("db", "browse", "--no-open").stdout.split()
    url = printed[4]
    assert "contacts Sentry and Segment" in " ".join(printed)
    assert url.startswith("http://127.0.0.1:")
    with urllib.request.urlopen(url) as page:
        assert b"Neo4j Browser" in page.read()


def test_stopping_never_signals_a_process_that_is_not_this_server(cli, private):
    private.home.mkdir(parents=True)
    lookalike = [sys.executable, "-c", "input()", f"-Dtraitgraph.home={private.home}", f"--home-dir={private.home}"]
    with subprocess.Popen(lookalike, stdin=subprocess.PIPE) as bystander:
        assert java.find(private.home) is None
        assert cli("db", "stop", "--json").json == {"stopped": False}
        bystander.communicate(b"\n")
    assert bystander.returncode == 0


def test_an_external_server_is_pointed_to_its_own_tools(cli, graph, folder):
    (folder / "a.dump").touch()
    for words in (["backup", "b.dump"], ["restore", "a.dump"]):
        assert "neo4j-admin" in cli("db", *words, code=2).stderr
