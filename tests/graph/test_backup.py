"""Backups of a shared server, and their restore. `test_private_server.py` has those of the private one."""

import gzip
import stat
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.scenario import assert_sound, posts, write_csv
from traitgraph_graph import backup, migrate

pytestmark = pytest.mark.usefixtures("blank_graph")

ODD_VALUES = """{
  text: 'a\\u0000"é😀\\n', looks_like_a_date: '2020-01-01', whole: 9223372036854775807, real: 1.0, nan: 0.0 / 0.0,
  infinite: -1.0 / 0.0, negative_zero: -0.0, yes: true, none: [], reals: [0.1, 2.0], texts: ['', 'a'], bytes: $bytes,
  utc: datetime('2020-01-01T00:00:00.123456789Z'), named_utc: datetime('2020-01-01T00:00Z[UTC]'),
  repeated_hour: [datetime('2020-10-25T02:30+02:00[Europe/Berlin]'), datetime('2020-10-25T02:30+01:00[Europe/Berlin]')],
  local: localdatetime('2020-01-01T10:00'), day: date('2020-02-29'), one_day: [date('2020-02-29')],
  time: time('10:00:00.000000001+05:30'), local_time: localtime('23:59'),
  spans: [duration('P14M3DT0.000000005S'), duration({days: -1, milliseconds: -500})],
  place: point({latitude: 1.5, longitude: 2.5}), places: [point({x: 1, y: 2, z: 3})], `a key; with `` in it`: 1
}"""
DESCRIBED = """[key IN keys(@) | [key, valueType(@[key]), [value IN [] + @[key] | toStringOrNull(value)]]]"""


@pytest.fixture
def contents(graph):
    """Returns every node and relationship, with the type and text of each value, however they are ordered."""

    def described(name):
        return DESCRIBED.replace("@", name)

    def read():
        nodes = graph(f"MATCH (n) RETURN elementId(n) AS id, labels(n) AS labels, {described('n')} AS values")
        named = {row["id"]: repr((sorted(row["labels"]), sorted(row["values"]))) for row in nodes}
        edges = graph(
            "MATCH (a)-[r]->(b) "
            f"RETURN elementId(a) AS a, elementId(b) AS b, type(r) AS type, {described('r')} AS values"
        )
        return Counter(named.values()) + Counter(
            repr((named[row["a"]], row["type"], sorted(row["values"]), named[row["b"]])) for row in edges
        )

    return read


@pytest.fixture
def backed_up(cli, project):
    """A store of three messages is in `a.backup`, and has five by now."""
    project.ingest(posts(3))
    cli("db", "backup", "a.backup")
    project.ingest(posts(5))


def text_of(file):
    return gzip.decompress(Path(file).read_bytes()).decode()


def test_every_label_relationship_and_kind_of_value_comes_back_exactly(cli, project, graph, contents):
    project.ingest(posts(4))
    graph(
        f"MATCH (e:TgEvaluation) WITH e LIMIT 1 CREATE (n:TgLater:`An odd label` {ODD_VALUES}) "
        f"CREATE (n)-[:`AN ODD TYPE` {ODD_VALUES}]->(e), (n)-[:TWICE]->(n), (n)-[:TWICE]->(n)",
        bytes=b"\x00\xff",
    )
    before, schema = contents(), graph("SHOW INDEXES YIELD createStatement AS cypher RETURN cypher ORDER BY cypher")
    cli("db", "backup", "a.backup")
    graph("MATCH (n) DETACH DELETE n")
    graph("DROP CONSTRAINT tg_agent")
    graph("DROP INDEX tg_judgment_sent")

    assert "Restored 4 messages" in cli("db", "restore", "a.backup").stdout

    assert contents() == before
    assert graph("SHOW INDEXES YIELD createStatement AS cypher RETURN cypher ORDER BY cypher") == schema


def test_a_backup_holds_nothing_of_a_deleted_message(cli, project):
    project.ingest(
        write_csv("a.csv", [{"id": "1", "content": "The password is swordfish."}, {"id": "2", "content": "Hi."}])
    )
    cli("db", "backup", "before.backup")
    cli("delete", "--where", "e.source_id = '1'", "--yes")
    cli("db", "backup", "after.backup")

    assert ["swordfish" in text_of(file) for file in ("before.backup", "after.backup")] == [True, False]


def test_a_file_is_replaced_only_with_force_and_is_then_private(cli, project):
    project.ingest(posts(1))
    file = Path("notes.txt")
    file.write_text("mine")
    file.chmod(0o644)
    assert "--force" in cli("db", "backup", file, code=2).stderr
    assert file.read_text() == "mine"

    cli("db", "backup", file, "--force")
    cli("db", "backup", "new.backup")
    assert {stat.S_IMODE(Path(name).stat().st_mode) for name in (file, "new.backup")} == {0o600}


def test_other_peoples_nodes_are_neither_copied_nor_replaced(cli, project, graph):
    project.ingest(posts(1))
    graph("MATCH (e:TgEvaluation) CREATE (:Agent:Tgif {name: 'not ours'})-[:LIKES]->(e)")
    assert "not in the backup (1)" in " ".join(cli("db", "backup", "a.backup").stderr.split())
    assert "not ours" not in text_of("a.backup")

    assert "--yes" in cli("db", "restore", "a.backup", code=2).stderr
    assert "went with it (1)" in " ".join(cli("db", "restore", "a.backup", "--yes").stderr.split())
    assert graph("MATCH (n:Tgif) RETURN n.name AS name") == [{"name": "not ours"}]


def test_nodes_that_a_user_added_to_a_private_store_stay_out_of_a_shared_server(cli, project, graph, _connection):
    project.ingest(posts(1))
    graph("MATCH (e:TgEvaluation) CREATE (:Note)-[:ABOUT]->(e)")
    backup.write_backup(_connection, Path("private.backup"), everything=True)
    graph("MATCH (n) DETACH DELETE n")

    assert "left out of this shared server (1)" in " ".join(cli("db", "restore", "private.backup").stderr.split())
    assert graph("RETURN COUNT { (:Note) } AS notes, COUNT { (:Evaluation) } AS messages") == [
        {"notes": 0, "messages": 1}
    ]


@pytest.mark.parametrize(("commits", "code"), [(1, 0), (99, 1)])
def test_a_commit_during_a_backup_is_in_it_whole_or_there_is_no_backup(cli, project, graph, monkeypatch, commits, code):
    project.ingest(posts(3))
    write_line, left = backup.item_line, iter(range(commits))

    def with_a_writer(item, *rest):
        if "TgStore" in item.get("labels", ()) and (number := next(left, None)) is not None:
            graph("MATCH (n) WHERE n:TgStore OR n:TgEvaluation SET n.stamp = $stamp", stamp=f"stamp-{number}")
        return write_line(item, *rest)

    monkeypatch.setattr(backup, "item_line", with_a_writer)
    cli("db", "backup", "a.backup", code=code)

    assert [text_of(file).count("stamp-0") for file in Path().glob("*.backup")] == ([] if code else [4])
    assert not list(Path().glob("*.part"))


def test_commits_to_other_peoples_nodes_do_not_prevent_a_backup(cli, project, graph, monkeypatch):
    project.ingest(posts(1))
    write_header = backup.header_line
    monkeypatch.setattr(backup, "header_line", lambda schema: graph("CREATE (:Theirs)") or write_header(schema))
    cli("db", "backup", "a.backup")


def test_a_backup_that_cannot_be_loaded_changes_nothing(cli, backed_up, contents):
    whole, text, before = Path("a.backup").read_bytes(), text_of("a.backup"), contents()
    lines = text.splitlines(keepends=True)
    message = next(line for line in lines if '"TgEvaluation"' in line and '"node"' in line[:8])
    edited = {
        "a newer traitgraph": text.replace('"traitgraph_backup":1', '"traitgraph_backup":2'),
        "it has migration": text.replace('"number":2', '"number":9999'),
        "without its nodes": text.replace(message, ""),
        "already exists": text.replace(message, message + message.replace('"node":"', '"node":"again')),
        "no constraint or index": text.replace("CREATE CONSTRAINT", "MATCH (n) DETACH DELETE n //"),
    }
    files = {cause: gzip.compress(changed.encode()) for cause, changed in edited.items()}
    files |= {"cut short": whole[:-1], "damaged": whole[:-2000] + bytes(8) + whole[-1992:]}

    for cause, file in files.items():
        Path("bad.backup").write_bytes(file)
        assert cause in " ".join(cli("db", "restore", "bad.backup", "--yes", code=1).stderr.split())
        assert contents() == before, cause
    dump = Path(__file__).parents[1] / "store" / "full-0.1" / "store.dump"
    assert "NEO4J_URI unset" in " ".join(cli("db", "restore", dump, "--yes", code=2).stderr.split())


@pytest.mark.parametrize(("killed_after", "messages"), [("load", 5), ("delete_old", 3)])
def test_a_killed_restore_leaves_the_old_store_or_the_new(project, graph, backed_up, contents, killed_after, messages):
    before = contents()
    dies_in_the_next_transaction = (
        "import os, traitgraph, traitgraph_graph.store as s\n"
        "write, seen = s.Transaction.write, []\n"
        "def dying(self, name, **values):\n"
        f"    if 'backup/{killed_after}' in seen: os._exit(9)\n"
        "    seen.append(name)\n"
        "    return write(self, name, **values)\n"
        "s.Transaction.write = dying\n"
        "traitgraph.Project().database.restore('a.backup', overwrite=True)"
    )
    assert subprocess.run([sys.executable, "-c", dies_in_the_next_transaction], check=False).returncode == 9
    assert contents() != before

    assert project.status().messages == messages
    assert_sound(project)
    assert graph("MATCH (n:TgRestore|TgRestored|TgReplaced) RETURN n") == []
    assert (contents() == before) == (messages == 5)


def test_a_backup_of_an_earlier_release_is_migrated(cli, graph, backed_up, monkeypatch):
    later = migrate.Migration(9000, "9000_later.cypher", "MATCH (e:TgEvaluation) SET e.migrated = true;\n")
    shipped = [*migrate.shipped(), later]
    monkeypatch.setattr(migrate, "shipped", lambda: shipped)
    cli("db", "migrate")

    cli("db", "restore", "a.backup", "--yes")

    assert graph("MATCH (e:TgEvaluation) RETURN e.migrated AS migrated") == [{"migrated": True}] * 3


def test_a_store_that_a_run_is_at_work_on_is_not_replaced(cli, graph, backed_up):
    graph("CREATE (:TgLease {run: 'r1', machine: 'another', until: datetime() + duration('PT1H'), deleted: []})")
    assert "run r1 is at work" in cli("db", "restore", "a.backup", "--yes", code=1).stderr


def test_a_backup_holds_nothing_that_was_redacted(cli, project):
    project.ingest(write_csv("a.csv", [{"id": "1", "content": "She lives at Elm Road 12."}]))
    cli("db", "backup", "before.backup")
    cli("redact", "Elm Road 12", "--yes")
    cli("db", "backup", "after.backup")

    assert ["Elm Road" in text_of(file) for file in ("before.backup", "after.backup")] == [True, False]
