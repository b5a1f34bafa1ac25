"""The server that starts by itself. A start takes seconds, so each test follows one server through several events."""

import stat
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.graph.neo4j_browser import hosts_reached_by_browser
from tests.scenario import assert_sound, posts, snapshot, states, until, without_edge_ids, write_csv
from traitgraph import Project
from traitgraph_graph.server import configuration, java


@pytest.mark.slow
def test_from_a_killed_first_start_to_the_idle_stop(cli, spawn, private, folder, monkeypatch):
    monkeypatch.setenv("TRAITGRAPH_IDLE_MINUTES", "0.05")
    subprocess.run(["git", "init", "-q"], check=True)
    write_csv("a.csv", posts(5))
    cli("status")
    assert "no store" in cli("db", "status").stdout
    assert not private.home.exists()

    first = spawn("ingest", "a.csv", "--judge", "offline")
    until(lambda: (private.home / "data" / "databases").exists(), seconds=300)
    first.kill()
    private.process().kill()

    both = [spawn("ingest", "a.csv", "--judge", "offline") for _ in range(2)]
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


@pytest.mark.slow
def test_from_a_torn_log_to_a_damaged_one_and_a_restore(cli, spawn, private, claude, rubric, folder, monkeypatch):
    monkeypatch.setenv("TRAITGRAPH_IDLE_MINUTES", "0.01")
    monkeypatch.setattr("traitgraph_graph.store._RETRY_SECONDS", 0)
    cli("db", "start")
    process = private.process()
    with pytest.raises(psutil.TimeoutExpired):
        process.wait(3)

    monkeypatch.setenv("TRAITGRAPH_IDLE_MINUTES", "30")
    cli("ingest", write_csv("a.csv", posts(10)))
    claude.script = lambda seen: process.kill() if any(each is seen for each in claude.requests[19:20]) else None
    assert "Every answer that was paid for" in cli("ingest", write_csv("a.csv", posts(40)), code=1).stderr
    until(lambda: private.process() is None)
    log, torn_end = private.data / "transactions" / "neo4j" / "neostore.transaction.db.0", b"torn" * 10_000
    log.write_bytes(log.read_bytes() + torn_end)

    said = cli("ingest", "a.csv").stderr
    assert ("Cut a torn end" in said, "Saved " in said, len(claude.requests)) == (True, True, 40)
    assert [copy.read_bytes().endswith(torn_end) for copy in private.torn_ends.iterdir()] == [True]
    mine = "MATCH (n:Note)-[r:ABOUT]->(e:Evaluation) RETURN n.text AS text, r.n AS n, e.id AS id"
    with Project() as project:
        assert_sound(project)
        project.query("MATCH (e:Evaluation) WITH e LIMIT 1 CREATE (:Note {text: 'x'})-[:ABOUT {n: 1}]->(e)", write=True)
        project.query("CREATE INDEX my_notes FOR (n:Note) ON (n.text)", write=True)
        saved, notes = without_edge_ids(snapshot(project)), project.query(mine)
        cli("db", "backup", "store.backup")

    assert "--yes" in cli("db", "restore", "store.backup", code=2).stderr
    dump = Path(__file__).parents[1] / "store" / "full-0.1" / "store.dump"
    for name, whole in (("cut.backup", folder / "store.backup"), ("cut.dump", dump)):
        (folder / name).write_bytes(whole.read_bytes()[:5000])
        cli("db", "restore", name, "--yes", code=1)
    killed, staging = spawn("db", "restore", "store.backup", "--yes"), private.home / "restoring"
    until(lambda: java.find(staging / "neo4j"))
    second_server = java.find(staging / "neo4j")
    killed.kill()
    killed.wait()
    assert cli("db", "status", "--json").json["messages"] == 40
    assert (java.alive(second_server), staging.exists()) == (False, False)

    cli("query", "CREATE (:Note {text: 'This commit is about to be damaged, by a disk that flips bits!'})", "--write")
    cli("delete", "--where", "true", "--yes")
    java.stop(private.process(), gently=False)
    damaged = log.read_bytes().replace(b"about to be damaged", b"ABOUT TO BE DAMAGED")
    log.write_bytes(damaged)
    for words in (["status"], ["db", "status"]):
        assert "db restore FILE" in " ".join(cli(*words, code=1).stderr.split())
    assert (log.read_bytes() == damaged, private.process()) == (True, None)

    assert "Restored 40 messages" in cli("db", "restore", "store.backup", "--yes").stdout
    assert not private.torn_ends.exists()
    with Project() as project:
        assert (without_edge_ids(snapshot(project)), states(project, "stale")) == (saved, {})
        assert (len(notes), project.query(mine)) == (1, notes)
        assert {"my_notes", "tg_evaluation"} <= {row["name"] for row in project.query("SHOW INDEXES")}


@pytest.mark.slow
def test_the_browser_reaches_no_other_host(cli, private, monkeypatch):
    cli("db", "migrate")
    # As an earlier release left it: running with its web port, and without the policy.
    with monkeypatch.context() as earlier:
        earlier.setattr(configuration, "PAGE_POLICY_SETTING", "# No policy")
        leaky = cli("db", "browse", "--no-open").stdout.split()[4]
    password = private.ensure_password()
    assert hosts_reached_by_browser(leaky, password) >= {"cdn.segment.com"}

    url = cli("db", "browse", "--no-open").stdout.split()[4]
    assert url.startswith("http://127.0.0.1:")
    assert hosts_reached_by_browser(url, password) == set()


def test_stopping_never_signals_a_process_that_is_not_this_server(cli, private):
    private.home.mkdir(parents=True)
    lookalike = [sys.executable, "-c", "input()", f"-Dtraitgraph.home={private.home}", f"--home-dir={private.home}"]
    with subprocess.Popen(lookalike, stdin=subprocess.PIPE) as bystander:
        assert java.find(private.home) is None
        assert cli("db", "stop", "--json").json == {"stopped": False}
        bystander.communicate(b"\n")
    assert bystander.returncode == 0
