"""What users stored with a release opens, whole, in this one. `scripts/record_store.py` made `full-0.1`."""

from tests.questions import only
import json
import shutil
from pathlib import Path

import pytest

from tests.scenario import states
from traitgraph import Project

RECORDED = Path(__file__).with_name("full-0.1")
FILES = ("chat.jsonl", "session.jsonl", "scored.csv", "posts.csv", "spooled.csv", "batched.csv")


@pytest.fixture
def restored(cli, claude, folder):
    """The recorded project as its owner left it: answers on disk, and a batch out."""
    shutil.copytree(RECORDED / "project", folder, dirs_exist_ok=True)
    claude.holds_batch(**json.loads((RECORDED / "batch.json").read_text()))
    try:
        cli("db", "restore", RECORDED / "store.dump")
        shutil.copytree(RECORDED / "spool", folder / ".traitgraph" / "spool")
        yield
    finally:
        cli("db", "stop")


def like(now, then):
    """`now` without the keys that later releases added, so that all that was printed then is compared."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: like(now[key], value) for key, value in then.items() if key in now}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return [like(*pair) for pair in zip(now, then, strict=True)]
    return now


def needing_context():
    Path("new.yaml").write_text(only("consistent: {type: pass_fail, sees: [history], description: Is it?}"))
    with Project(rubric="new.yaml") as project:
        return project.status().traits["consistent"].needs_context


def test_a_full_store_of_the_first_release_opens_whole_and_is_not_paid_for_again(restored, cli, claude, folder):
    printed = json.loads((RECORDED / "printed.json").read_text().replace("PROJECT", str(folder)))
    # The spooled answers are stored at another moment each time, and an estimate is no stored fact.
    del printed["runs"][0]["changed_at"], printed["status"]["refreshing"]
    assert len(printed) == 22
    for command, then in printed.items():
        assert like(cli(*command.split(), "--json").json, then) == then, command
    assert not list(folder.glob(".traitgraph/spool/*/*/*.json"))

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
