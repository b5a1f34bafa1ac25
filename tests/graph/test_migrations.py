from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest

from tests.scenario import posts, write_csv
from traitgraph_graph import migrate as runner
from traitgraph_graph.errors import StoreError
from traitgraph_graph.store import Store, statement, statements_in

pytestmark = pytest.mark.usefixtures("blank_graph")

EVERYTHING = (
    "MATCH (n) RETURN labels(n) AS labels, properties(n) AS node, COUNT { (n)--() } AS edges ORDER BY elementId(n)"
)


def test_released_migrations_never_change():
    assert {each.name: each.checksum[:12] for each in runner.shipped()} == {
        "0001_keys.cypher": "39b9c521226c",
        "0002_context.cypher": "b8dde73c750f",
        "0003_removals_and_gaps.cypher": "969fb3fe6775",
        "0004_conversations.cypher": "905f5e87dd9f",
        "0005_sampled_populations.cypher": "819775fbdc43",
        "0006_notes.cypher": "9355c16e9ff2",
        "0007_replays.cypher": "2495879071d4",
        "0008_watches.cypher": "17c03a6b16dd",
    }


def test_first_use_applies_them_and_keeps_a_ledger(cli, graph):
    names = [each.name for each in runner.shipped()]
    assert [cli("db", "migrate", "--json").json["applied"] for _ in range(2)] == [names, []]
    ledger = graph("MATCH (m:TgMigration) RETURN m.checksum AS checksum ORDER BY m.number")
    assert [row["checksum"] for row in ledger] == [each.checksum for each in runner.shipped()]


def test_clients_that_arrive_together_apply_each_once(server, graph):
    def first_use(_):
        store = Store(server)
        try:
            return len(runner.migrate(store))
        finally:
            store.close()

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(first_use, range(4))) == len(runner.shipped())
    assert graph("MATCH (s:TgStore) RETURN count(s) AS n") == [{"n": 1}]


def test_a_process_killed_in_mid_migration_leaves_no_lock_and_the_next_finishes(cli, graph):
    import subprocess
    import sys

    dies_before_recording = (
        "import os, traitgraph, traitgraph_graph.store as s\n"
        "s.Store.write = lambda *a, **k: os._exit(9)\n"
        "traitgraph.Project().database.migrate()"
    )
    assert subprocess.run([sys.executable, "-c", dies_before_recording], check=False).returncode == 9
    assert graph("RETURN COUNT { (:TgStore) } AS stores, COUNT { (:TgMigration) } AS done") == [
        {"stores": 1, "done": 0}
    ]

    cli("ingest", write_csv("a.csv", posts(1)), "--judge", "offline")
    assert graph("MATCH (s:TgStore) RETURN count(s) AS n") == [{"n": 1}]


@pytest.mark.parametrize(
    ("tampering", "cause"),
    [
        ("CREATE (:TgMigration {number: 9999, name: '9999_later.cypher', checksum: 'x'})", "newer traitgraph"),
        ("MATCH (m:TgMigration) SET m.checksum = 'x'", "not the one that was applied"),
    ],
)
def test_a_store_that_this_program_does_not_know_is_refused_untouched(cli, graph, tampering, cause):
    cli("ingest", write_csv("a.csv", posts(1)), "--judge", "offline")
    graph(tampering)
    before = graph(EVERYTHING)
    for words in (["ingest", write_csv("b.csv", posts(2))], ["rescore", "--force"], ["undo"], ["db", "migrate"]):
        assert cause in cli(*words, code=1).stderr
    assert graph(EVERYTHING) == before


def test_other_peoples_nodes_are_neither_touched_nor_constrained(cli, graph, rubric):
    theirs = "CREATE (:Agent {name: 'agent-0', mine: 1})-[:WROTE]->(:Evaluation {id: 'x', mine: 1}), (:Run {mine: 1})"
    mine = EVERYTHING.replace("(n)", "(n {mine: 1})", 1)
    graph(theirs)
    graph(theirs)
    before = graph(mine)

    cli("ingest", write_csv("a.csv", posts(3)), "--judge", "offline")
    assert cli("status", "--json").json["messages"] == 3
    cli("rescore", "--force")
    cli("undo")
    assert cli("delete", "--where", "true", "--yes", "--json").json["deleted"] == 3

    assert graph(mine) == before


def test_a_command_that_only_reads_creates_no_store(cli, graph):
    assert cli("status", "--json").json["messages"] == 0
    assert cli("runs", "--json").json == []
    assert "no store" in cli("query", "RETURN 1", code=2).stderr
    assert graph(EVERYTHING) == []


@pytest.mark.slow
def test_every_statement_is_valid_in_the_servers_newest_cypher(graph, distribution):
    explain = "EXPLAIN " if distribution.version.startswith("5.") else "CYPHER 25 EXPLAIN "
    folders = (
        each for each in (files("traitgraph_graph") / "cypher").iterdir() if each.name not in ("where", "shorthand")
    )
    statements = [f"{folder.name}/{each}" for folder in folders for each in statements_in(folder.name)]
    refused = {}
    for name in statements:
        try:
            graph(explain + statement(name))
        except StoreError as error:
            refused[name] = str(error)
    assert (len(statements) > 30, refused) == (True, {})
