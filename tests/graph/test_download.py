"""The server's download, from a mirror of our own on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from traitgraph_graph.errors import StoreError
from traitgraph_graph.server.download import Distribution, Jar

FILES = {f"org/example/{name}.jar": name.encode() * 1000 for name in ("one", "two", "three")}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            status, body = server.scripted.pop(self.path, (200, FILES[self.path[1:]]))
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    jars = [Jar(hashlib.sha256(body).hexdigest(), len(body), path) for path, body in FILES.items()]
    monkeypatch.setattr(Distribution, "jars", lambda self: jars)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.scripted = [], {}
        server.distribution = Distribution(cache=tmp_path, mirror=f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def kept(mirror):
    return {file.name: file.read_bytes() for file in mirror.distribution.folder.glob("*.jar")}


def test_it_backs_off_on_429_reports_progress_and_happens_once(mirror):
    mirror.scripted["/org/example/two.jar"] = (429, b"")
    reports = []
    for _ in range(2):
        mirror.distribution.fetch(lambda *report: reports.append(report))
    assert sorted(kept(mirror).values()) == sorted(FILES.values())
    assert (len(mirror.asked), len(reports)) == (4, 3)


def test_a_jar_that_does_not_match_its_checksum_is_not_kept(mirror):
    mirror.scripted["/org/example/one.jar"] = (200, b"eno" * 1000)
    with pytest.raises(StoreError, match="checksum"):
        mirror.distribution.fetch(lambda *_: None)
    assert "one.jar" not in kept(mirror)


def test_after_a_kill_only_the_rest_is_fetched(mirror):
    import subprocess
    import sys

    killed_in_mid_file = (
        "import os, pathlib, sys, traitgraph_graph.server.download as d\n"
        f"d.Distribution.jars = lambda self: {mirror.distribution.jars()!r}\n".replace("Jar(", "d.Jar(")
        + "d._AT_ONCE, write = 1, pathlib.Path.write_bytes\n"
        "pathlib.Path.write_bytes = lambda f, b: write(f, b) if b'one' in b else (write(f, b[:9]), os._exit(9))\n"
        "d.Distribution(cache=pathlib.Path(sys.argv[1]), mirror=sys.argv[2]).fetch(lambda *_: None)"
    )
    command = [sys.executable, "-c", killed_in_mid_file, mirror.distribution.cache, mirror.distribution.mirror]
    assert subprocess.run(command, check=False).returncode == 9
    mirror.asked.clear()

    mirror.distribution.fetch(lambda *_: None)

    assert sorted(kept(mirror).values()) == sorted(FILES.values())
    assert sorted(mirror.asked) == ["/org/example/three.jar", "/org/example/two.jar"]
    assert not list(mirror.distribution.folder.glob("*.part"))
