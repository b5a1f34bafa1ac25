"""The command as a process, who gets in, and what happens when the database goes away."""

import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest

from traitgraph import Project
from traitgraph_cli.review.app import create_app
from traitgraph_cli.review.server import ReviewServer
from traitgraph_graph import store as graph_store

SCREENS = ("", "conversations", "messages", "problems", "agents", "label", "disagreements", "compare")


def ask(address, path="", form=None, **headers):
    """Return the status, the text and the headers. A path that starts with / leaves the token out."""
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc)
    headers = {"Cookie": "traitgraph_rater=ana", "Content-Type": "application/x-www-form-urlencoded"} | headers
    target = path if path.startswith("/") else parts.path + path
    connection.request("POST" if form else "GET", target, form and urlencode(form), headers)
    response = connection.getresponse()
    answer = response.status, response.read().decode(), response.headers
    connection.close()
    return answer


def test_only_the_token_the_own_host_and_the_own_origin_get_in(app, store):
    port, correction = urlsplit(app.address).port, {"id": "odd/one?", "trait": "ok", "label": "fail", "why": "No."}
    refused = [
        ask(app.address, "/"),
        ask(app.address, "/messages"),
        ask(app.address, "/static/review.js"),
        ask(app.address, "/n%C3%B6t-the-token/message/correct", correction),
        ask(app.address, "messages", Host=f"elsewhere.test:{port}"),
        ask(app.address, "messages", Host="127.0.0.1:1"),
        ask(app.address, "message/correct", correction, Origin="http://elsewhere.test"),
        ask(app.address, "message/correct", correction, Origin="http://127.0.0.1:1"),
        ask(app.address, "message/correct", correction, Origin="null"),
    ]
    assert [(status, text[:8]) for status, text, _ in refused] == [(403, "Refused:")] * len(refused)
    assert ask(app.address, f"message/correct?{urlencode(correction)}")[0] == 405
    assert not store.show("odd/one?").traits["ok"].corrected

    allowed = [ask(app.address, each, Host=f"localhost:{port}") for each in SCREENS]
    assert {(status, headers["Cache-Control"]) for status, _, headers in allowed} == {(200, "no-store")}
    policies = {headers["Content-Security-Policy"] for *_, headers in (*allowed, *refused)}
    assert [each.startswith("default-src 'none'") and "unsafe" not in each for each in policies] == [True]
    assert ask(app.address, "message/correct", correction, Origin=f"http://127.0.0.1:{port}")[0] == 303
    assert store.show("odd/one?").traits["ok"].corrected


def test_bad_input_names_its_cause_and_changes_nothing(app, store):
    (ingest,) = (run.id for run in store.runs() if run.command == "ingest")
    subject = {"id": "odd/one?", "trait": "stars", "why": "Because."}
    for path, form, cause in [
        ("messages?page=0", None, "page takes a whole number"),
        ("messages?since=yesterday", None, "is not a date like"),
        ("messages?value=x", None, "needs a column"),
        ("messages?answer=fault:late", None, "fault: "),
        ("agents?on=nothing", None, "trait or dimension named"),
        ("message?id=q1", None, "could be any of several"),
        ("label/nothing", None, "There is no sample"),
        ("label", {"size": "5"}, "at least one trait"),
        ("label", {"size": "5", "traits": "ok", "agent": "agent-nwe"}, "Did you mean"),
        ("message/correct", subject | {"number": "9"}, "1 to 5"),
        ("message/label", subject | {"number": "nan"}, "stars needs a value"),
        ("message/undo", subject | {"run": ingest}, "is no correction"),
    ]:
        status, text, _ = ask(app.address, path, form)
        assert (status, cause in text) == (400, True), (path, text[-900:])
    stars = store.show("odd/one?").traits["stars"]
    assert (stars.score, stars.labels, store.review("ana").samples()) == (2, [], [])
    to_elsewhere = ask(app.address, "name", {"name": "ana", "next": "//elsewhere.test/"})
    assert to_elsewhere[2]["Location"].startswith(urlsplit(app.address).path)


class Relay:
    """Passes connections on to the test server, until it is cut."""

    def __init__(self, uri, port=0):
        self._target = urlsplit(uri).hostname, urlsplit(uri).port
        self._sockets = [socket.create_server(("127.0.0.1", port))]
        self.port = self._sockets[0].getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = [self._sockets[0].accept()[0], socket.create_connection(self._target)]
                self._sockets += ends
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=self._copy, args=pair, daemon=True).start()

    def _copy(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def cut(self):
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()


def test_a_database_that_goes_away_is_reported_and_is_used_again_when_it_is_back(store, server, monkeypatch):
    relay, sample = Relay(server.uri), store.review("ana").draw(size=2, traits=["ok"])
    monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{relay.port}")
    monkeypatch.setattr(graph_store, "_RETRY_SECONDS", 0)
    with Project() as project, ReviewServer(project) as app:
        fields = dict(re.findall(r'hidden" name="(\w+)" value="(.*?)"', ask(app.address, f"label/{sample}")[1]))
        relay.cut()
        save, page = ask(app.address, f"label/{sample}", fields | {"label": "pass"}), ask(app.address, "messages")
        assert (save[0], "Not saved.</b> Cannot reach Neo4j" in save[1]) == (503, True)
        assert (page[0], "Try again" in page[1]) == (503, True)

        relay = Relay(server.uri, relay.port)
        assert ask(app.address, f"label/{sample}", fields | {"label": "pass"})[0] == 303
    relay.cut()
    assert [each.label for each in store.show(fields["id"]).traits["ok"].labels] == [1]


def test_with_no_store_every_screen_says_what_to_do_and_none_is_made(tmp_path):
    with Project.isolated(tmp_path) as project:
        client = create_app(project).test_client()
        client.set_cookie("traitgraph_rater", "ana")
        assert ["traitgraph ingest FILE" in client.get(f"/{each}").text for each in SCREENS] == [True] * len(SCREENS)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a shell script")
def test_the_command_prints_its_address_opens_it_and_ends_on_a_signal(store, spawn, cli, folder, monkeypatch):
    opener = folder / "browser"
    opener.write_text('#!/bin/sh\necho "opened $1"\n')
    opener.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(opener))
    process = spawn("review")
    address = process.stdout.readline().split()[-1]

    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{32}/", address)
    assert process.stdout.readline() == f"opened {address}\n"
    assert "44 messages to review" in ask(address)[1]
    taken = cli("review", "--no-open", "--port", urlsplit(address).port, code=2)
    assert "already in use" in taken.stderr
    process.send_signal(signal.SIGTERM)
    assert process.wait(20) == 128 + signal.SIGTERM


def test_help_does_not_import_the_web_framework():
    code = "import sys; from traitgraph_cli.main import program; program.main(['--help'], standalone_mode=False)"
    shown = subprocess.check_output([sys.executable, "-c", f"{code}; print('flask' in sys.modules)"], text=True)
    assert ("review" in shown, shown.split()[-1]) == (True, "False")
