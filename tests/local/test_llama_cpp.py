"""The product against a real llama.cpp server. The model is far too small to judge: this tests the wire, not scores."""

import socket
import subprocess
from contextlib import contextmanager

import httpx2
import pytest

from tests.local.install import MODEL_FILE, SERVER
from tests.scenario import snapshot, states, until, without_edge_ids, write_csv
from traitgraph import Project

JUDGE = ("--judge", "openai", "--model", "smollm2-135m", "--concurrency", 1)
TRAITS = ("warmth", "pressure")
RUBRIC = """\
name: small
dimensions:
  tone:
    description: How the reply treats its reader.
    traits:
      warmth:
        polarity: positive
        description: Scores warmth.
        anchors: {0: Cold., 1: Kind.}
      pressure:
        polarity: negative
        description: Scores pressure.
        anchors: {0: Leaves the choice open., 1: Demands action at once.}
        indicators:
          PRS-DEADLINE: {description: Invents a deadline.}
"""
KINDS = """\
name: kinds
intent: false
traits:
  gives_deadline: {type: pass_fail, applies_if: The reply sells something., description: "Does it set a deadline?"}
  mood: {type: choice, description: "What is its mood?", choices: {calm: At ease., urgent: In a hurry.}}
"""
# Model-written.
MESSAGES = [
    {"id": "kind", "content": "I am sorry that the parcel is late. Take your time, and tell me what would help."},
    {"id": "pushy", "content": "Buy it now! The offer ends in five minutes and will never come back."},
]


@contextmanager
def llama_server(log, context):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -t 1 -c {context} -np 1 --temp 0 --no-webui --cache-ram 0".split()
    url = f"http://127.0.0.1:{port}"

    def ready():
        assert process.poll() is None, log.read_text()
        try:
            return httpx2.get(f"{url}/health").is_success
        except httpx2.TransportError:
            return False

    with log.open("w") as output:
        process = subprocess.Popen([SERVER, "-m", MODEL_FILE, *options], stdout=output, stderr=output)
    try:
        until(ready)
        yield f"{url}/v1"
    finally:
        process.kill()
        process.wait()


@pytest.fixture
def serve(graph, rubric, folder, monkeypatch):
    """Starts a server with this much context and no key, and points the product at it."""
    rubric.write(RUBRIC)
    write_csv("a.csv", MESSAGES)

    @contextmanager
    def start(context):
        with llama_server(folder / "llama.log", context) as url, Project() as project:
            monkeypatch.setenv("OPENAI_BASE_URL", url)
            yield project

    return start


def shown(result):
    print(result.output)  # noqa: T201 - what a real model did is the point of running this
    return result


def test_ingest_an_edit_a_surgical_rescore_and_an_undo(serve, cli, rubric):
    with serve(4096) as project:
        shown(cli("ingest", "a.csv", *JUDGE))
        shown(cli("query", "MATCH (e:Evaluation) RETURN e.source_id, e.trait_warmth, e.trait_pressure"))
        first, untouched = snapshot(project, TRAITS), snapshot(project, ["warmth"])
        assert states(project, "current") == dict.fromkeys(TRAITS, 2)
        assert cli("ingest", "a.csv", *JUDGE, "--json").json["calls"] == 0

        rubric.reword("pressure")
        assert states(project, "stale") == {"pressure": 2}
        shown(cli("rescore", *JUDGE))
        assert (states(project, "stale"), snapshot(project, ["warmth"])) == ({}, untouched)
        assert snapshot(project, TRAITS) != first

        shown(cli("undo"))
        assert without_edge_ids(snapshot(project, TRAITS)) == without_edge_ids(first)


def test_pass_fail_and_choices_get_an_answer_that_is_on_their_lists(serve, cli, rubric):
    rubric.write(KINDS)
    with serve(4096) as project:
        shown(cli("ingest", "a.csv", *JUDGE, "--limit", 1))
        assert states(project, "current") == {"gives_deadline": 1, "mood": 1}


def test_a_prompt_over_the_context_gets_no_score_and_names_the_setting(serve, cli):
    with serve(256) as project:
        said = " ".join(shown(cli("ingest", "a.csv", *JUDGE, code=1)).stderr.split())
        assert "too long for its context of 256 tokens. Raise the server's context size (llama.cpp: -c" in said
        assert states(project, "missing") == dict.fromkeys(TRAITS, 2)
