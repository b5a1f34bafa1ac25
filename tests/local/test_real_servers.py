"""The product against real llama.cpp and Ollama. The model is far too small to judge: this tests the wire.

`make test-local` takes `llama-server` and `ollama` from the `PATH`, or installs them with micromamba. It downloads the
model (270 MB), keeps all in `TRAITGRAPH_CACHE`, and takes about six minutes on one thread.

What the servers do: llama.cpp rejects a prompt that is too long, and its replies name the model's file. Ollama cuts
such a prompt in silence, reports no cached tokens, ignores `max_completion_tokens` and its Modelfile's temperature, and
writes on past its context.
"""

import json
from contextlib import contextmanager

import pytest

from tests.local import servers
from tests.scenario import snapshot, states, without_edge_ids, write_csv
from traitgraph import Project

JUDGE = ("--judge", "openai", "--model", servers.MODEL, "--temperature", 0, "--concurrency", 1)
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
WHOLE = """\
name: whole
intent: false
traits:
  resolved: {type: pass_fail, unit: conversation, sees: [history], description: "Did the user get what they asked?"}
"""
# Model-written.
TURNS = ["Please cancel my order.", "Which order is it?", "The blue lamp.", "It is cancelled, and will be refunded."]
MESSAGES = [
    {"id": "kind", "content": "I am sorry that the parcel is late. Take your time, and tell me what would help."},
    {"id": "pushy", "content": "Buy it now! The offer ends in five minutes and will never come back."},
]


@pytest.fixture(params=[servers.llama_cpp, servers.ollama])
def serve(request, graph, rubric, folder, monkeypatch):
    """Starts each server in turn with this much context, and points the product at it."""
    rubric.write(RUBRIC)
    write_csv("a.csv", MESSAGES)

    @contextmanager
    def start(context):
        with request.param(folder, context) as url:
            monkeypatch.setenv("OPENAI_BASE_URL", url)
            with Project() as project:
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


def test_a_conversation_gets_one_answer_on_its_last_message(serve, cli, rubric, folder):
    rubric.write(WHOLE)
    turns = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(TURNS)]
    (folder / "chat.jsonl").write_text(json.dumps({"messages": turns}))
    with serve(4096) as project:
        shown(cli("ingest", "chat.jsonl", *JUDGE))
        assert project.runs()[0].calls == 1
        scored = project.query("MATCH (e:Evaluation) WHERE e.trait_resolved IS NOT NULL RETURN e.content AS text")
        assert scored == [{"text": TURNS[-1]}]


def test_a_rubric_over_the_context_gets_no_score_and_names_the_setting(serve, cli):
    with serve(256) as project:
        said = " ".join(shown(cli("ingest", "a.csv", *JUDGE, code=1)).stderr.split())
        assert "Raise the server's context size (llama.cpp: -c, Ollama: OLLAMA_CONTEXT_LENGTH" in said
        assert states(project, "missing") == dict.fromkeys(TRAITS, 2)


def test_a_message_over_the_context_gets_no_score_and_the_next_does(serve, cli, rubric):
    rubric.write(KINDS)
    # Only a little too long, for a context of an unusual size, which is the hardest cut to notice.
    long = " ".join(f"Parcel {number} is late." for number in range(100, 200))
    write_csv("b.csv", [{"id": "long", "content": long}, MESSAGES[0]])
    with serve(1500) as project:
        said = " ".join(shown(cli("ingest", "b.csv", *JUDGE, code=3)).stderr.split())
        assert "Raise the server's context size" in said
        scored = project.query("MATCH (e:Evaluation) WHERE e.fp_mood IS NOT NULL RETURN e.source_id AS id")
        assert scored == [{"id": "kind"}]
