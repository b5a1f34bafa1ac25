"""What users stored with a release opens, whole, in this one. `scripts/record_store.py` made each `full-*`."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.questions import only
from tests.scenario import states
from traitgraph import Project

FILES = ("chat.jsonl", "session.jsonl", "scored.csv", "posts.csv", "spooled.csv", "batched.csv")

COUNTED_ANEW = re.compile(
    r"status .*/resolved/|estimate --agent v1 .*/caveats:|compare .*/(cluster_by|detectable|caveats):"
    r"|show .*/dim_questions:"
)
"""The figures that a later release works out in another way, as its changelog says."""
_MENTIONS_THE_CUSTOMER = "MATCH (t:Turn) WHERE t.text CONTAINS 'Müller' RETURN t"


@pytest.fixture
def restore(cli, claude, folder):
    """Puts a recorded project back as its owner left it, with answers on disk and a batch out.

    All that its release printed about it must then be printed again.
    """

    def put_back(name):
        recorded = Path(__file__).with_name(name)
        shutil.copytree(recorded / "project", folder, dirs_exist_ok=True)
        claude.holds_batch(**json.loads((recorded / "batch.json").read_text()))
        cli("db", "restore", recorded / "store.dump", "--yes")
        shutil.copytree(recorded / "spool", folder / ".traitgraph" / "spool")
        printed = json.loads((recorded / "printed.json").read_text().replace("PROJECT", str(folder)))
        # The spooled answers are stored at another moment each time, and an estimate is no stored fact.
        del printed["runs"][0]["changed_at"]
        differing = []
        for command, then in printed.items():
            if command.startswith("status"):
                del then["refreshing"]
            differing += differences(cli(*command.split(), "--json").json, then, command)
        assert not (unexpected := [each for each in differing if not COUNTED_ANEW.match(each)]), "\n".join(unexpected)
        assert not list(folder.glob(".traitgraph/spool/*/*/*.json"))
        return printed

    yield put_back
    cli("db", "stop")


def differences(now, then, path):
    """Where `now` is not what was printed then. Keys that later releases added are passed over."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [each for key in then for each in differences(now.get(key, "absent"), then[key], f"{path}/{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return [each for pair in zip(now, then, strict=True) for each in differences(*pair, path)]
    return [] if now == (pytest.approx(then) if isinstance(then, float) else then) else [f"{path}: {then} is {now}"]


def needing_context():
    Path("new.yaml").write_text(only("consistent: {type: pass_fail, sees: [history], description: Is it?}"))
    with Project(rubric="new.yaml") as project:
        return project.status().traits["consistent"].needs_context


@pytest.mark.slow
def test_a_full_store_of_the_first_release_opens_whole_and_is_not_paid_for_again(restore, cli, claude):
    assert len(restore("full-0.1")) == 22
    assert needing_context() == 17

    claude.end_batches()
    in_the_batch = list(claude.requests)
    ingested = cli("ingest", *FILES, "--json").json
    assert (ingested["new"], ingested["updated"], ingested["known"], ingested["changed"]) == (0, 0, 17, 12)
    assert cli("ingest", *FILES[:2], "--rubric", "ergonomics", "--json").json["changed"] == 0
    assert cli("rescore", "--json").json["changed"] == 0
    assert needing_context() == 0
    assert cli("calibrate", "labels.csv", "--json").json["run"] is None
    with Project() as project, Project(rubric="ergonomics") as other:
        assert (states(project, "stale"), states(project, "missing"), states(other, "stale")) == ({}, {}, {})
        assert states(project, "imported") == {"honesty": 2}
        undo = next(run for run in project.runs() if run.undoes)
        assert project.undo(undo.id).restored == 12
    assert claude.requests == in_the_batch


def test_a_full_store_of_the_second_release_opens_whole_and_is_not_paid_for_again(restore, cli, claude):
    printed = restore("full-0.2")
    assert printed["estimate --rubric tuned.yaml --agent tuned"]["traits"]["helpful"]["labelled"] == 20

    claude.end_batches()
    in_the_batch = list(claude.requests)
    assert cli("ingest", *FILES, "--json").json["changed"] == 12
    for words in (
        "chats.jsonl traces.jsonl --actions --rubric questions.yaml",
        "answers.csv --set agent=v2 --rubric questions.yaml",
        "tuned.csv --set agent=tuned --rubric tuned.yaml",
    ):
        ingested = cli("ingest", *words.split(), "--json").json
        assert [ingested[key] for key in ("new", "updated", "with_new_context", "changed")] == [0] * 4, words
    with Project(rubric="questions.yaml") as project, Project(rubric="tuned.yaml") as tuned:
        assert (states(project, "stale"), states(tuned, "stale")) == ({}, {})
        (labelling,) = project.review("scripted").samples()
        labels = [labelling.question(number).labels["follows_policy"] for number in (1, 2)]
        assert ([each.blind for each in labels], labelling.question(2).seen) == ([True, False], True)
        assert tuned.plan_tuning("helpful").consulted == 1
        correction = next(run for run in project.runs() if run.command == "correct")
        assert project.undo(correction.id).restored == 1
    assert claude.requests == in_the_batch


def test_a_full_store_of_the_third_release_opens_whole_and_is_not_paid_for_again(graph, restore, cli, claude):
    restore("full-0.3")
    claude.end_batches()
    in_the_batch, rubric = list(claude.requests), ["--rubric", "shop.yaml", "--json"]

    # What was redacted or deleted does not come back with its file.
    again = cli("ingest", *FILES, "--judge", "none", "--json").json
    assert (again["new"], again["deleted"], graph(_MENTIONS_THE_CUSTOMER)) == (0, 1, [])
    assert cli("ingest", "support_v2.jsonl", "--set", "agent=shop", *rubric).json["changed"] == 0
    # No conversation is read again. The one call would group the note that a person added last.
    assert cli("discover", "--agent", "shop", "--dry-run", *rubric).json["calls"] == 1
    replay = "replay --agent shop --failing names_order --traits keeps_notes_private --repeat 1 --as fixed"
    replayed = cli(*replay.split(), "--target", "scripted:numbered", "--control", "scripted:brief", *rubric).json
    assert replayed["traits"]["names_order"]["fixed"] == 18
    assert graph("MATCH (r:Replay) RETURN count(r) AS n") == [{"n": 36}]
    watched = cli("watch", "live.jsonl", "--dry-run", *rubric).json
    states = {each["trait"]: each["state"] for each in watched["baselines"]}
    assert (watched["rate"], watched["calls"], states["names_order"]) == (0.1, 0, "alarm")
    assert claude.requests == in_the_batch
