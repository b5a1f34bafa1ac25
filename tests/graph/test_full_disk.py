"""A disk that fills up, which here is a small file system in memory."""

import shutil
import subprocess
from contextlib import closing, suppress

import pytest

from tests.scenario import assert_sound, posts, states, write_csv
from traitgraph import Project, StoreError
from traitgraph_graph.store import Store


@pytest.fixture
def leave_free(folder):
    """Puts `.traitgraph` on a small disk. Call it to fill all but so many megabytes, or with `None` to free all."""
    home = folder / ".traitgraph"
    home.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=160m", "tmpfs", home]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True, check=False).returncode:
        pytest.skip("this user cannot mount a small file system here")

    def fill(megabytes):
        with (home / "filler").open("ab", buffering=0) as filler:
            if megabytes is None:
                filler.truncate(0)
                return
            with suppress(OSError):
                while (left := shutil.disk_usage(home).free - megabytes * 10**6) > 0:
                    filler.write(bytes(min(left, 10**6)))

    yield fill
    # Lazily, as the watchdog outlives its server by a moment.
    subprocess.run(["umount", "--lazy", home], check=True)


def words(result):
    return " ".join(result.stderr.split())


@pytest.mark.slow
def test_a_run_stops_before_the_disk_is_full_and_a_failed_database_comes_back(leave_free, private, cli, claude, rubric):
    leave_free(50)
    assert "nearly full" in words(cli("ingest", write_csv("a.csv", posts(5)), code=1))
    leave_free(None)
    cli("ingest", "a.csv")
    claude.script = lambda seen: leave_free(50) if any(each is seen for each in claude.requests[14:15]) else None

    said = words(cli("ingest", write_csv("a.csv", posts(40)), code=1))
    assert ("nearly full" in said, "Every answer that was paid for is kept" in said) == (True, True)
    read = cli("status", "--json")
    assert (read.json["messages"], "still wait" in words(read)) == (40, True)
    assert "still wait" in words(cli("db", "backup", "on-another-disk.backup"))
    assert "nearly full" in words(cli("query", "CREATE (:Note)", "--write", code=1))
    leave_free(None)
    cli("ingest", "a.csv")
    assert len(claude.requests) == 40

    # Another program takes the last of the room, and a client without the guard writes.
    with Project() as long_lived, closing(Store(private.start())) as unguarded:
        failed = private.process()
        long_lived.status()
        leave_free(0)
        with pytest.raises(StoreError, match="has failed: No space left on device"):
            list(unguarded.query("CREATE (:Note {text: $text})", {"text": "é" * 100_000}, write=True))
        with pytest.raises(StoreError, match="has failed"):
            long_lived.status()
        assert "No space left on device" in words(cli("db", "status", code=1))
        assert private.process() == failed
        assert "nearly full" in words(cli("status", code=1))

        leave_free(None)
        assert set(states(long_lived, "current").values()) == {40}
        assert_sound(long_lived)
        assert long_lived.query("MATCH (n:Note) RETURN n") == []


def test_a_run_on_another_server_stops_while_its_spool_has_room(leave_free, project, claude):
    leave_free(10)
    with pytest.raises(StoreError, match=r"(?s)nearly full.*Every answer that was paid for"):
        project.ingest(posts(200))
    paid = len(claude.requests)

    assert paid < 200
    assert set(states(project, "current").values()) == {paid}
