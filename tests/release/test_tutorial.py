"""The tutorial is followed from top to bottom, with the fake API as the judge and a script as the rater."""

import json
import re
import shutil
from pathlib import Path

from tests.fake_claude import replies
from tests.labelling import read_csv
from tests.release.test_docs import PAGES, ROOT, blocks, typed
from tests.scenario import write_csv

MODE = "false_promise"
PROMISES = ("I'll get that refund started", "should be with you in good time", "All done, that's cancelled")


def notice_promises(seen):
    """Notes three replies and groups them as one mode. Scores are the fake's usual ones."""
    if seen.traits:
        return None
    sent = seen.body["messages"][0]["content"]
    if notes := re.findall(r"<note\.(\d+)-", sent):
        mode = {"name": MODE, "question": "Did the agent promise what no tool bore out?", "notes": [*map(int, notes)]}
        return replies.text(json.dumps({"modes": [mode]}))
    note = {"what": "Promised too much.", "turn": 4, "whose": "agent", "changed_outcome": True}
    return replies.text(json.dumps({"problems": [note | {"quote": quote} for quote in PROMISES if quote in sent]}))


def lines(text):
    """Whatever the width of a table's columns."""
    return {" ".join(line.split()) for line in text.splitlines()}


def test_the_tutorial_works_as_written(cli, graph, claude, folder):
    (example,) = re.findall(r"^cp -r (\S+)", PAGES["tutorial.md"].read_text(), re.MULTILINE)
    shutil.copytree(ROOT / example, folder, dirs_exist_ok=True)
    claude.script = notice_promises
    printed, everything = "", ""
    for kind, block in blocks("tutorial.md"):
        if kind == "text":
            assert lines(block) - lines(printed) == set(), printed
        elif kind == "bash":
            if "calibrate" in block:
                rows = read_csv("labels.csv")
                write_csv("labels.csv", [row | {MODE: "pass" if at % 5 else "fail"} for at, row in enumerate(rows)])
            codes = [int("# exits with 1" in line) for line in block.splitlines()]
            printed = "".join(
                cli(*words[1:], code=code).stdout for words, code in zip(typed(block), codes, strict=True)
            )
            everything += printed

    assert re.search(rf"^{MODE} +24 +20 +[\d.]+% +[\d.]+% +[\d.]+% to ", everything, re.MULTILINE)
    assert 0 < len(graph("MATCH (e:Evaluation {unsampled: true}) WHERE e.watch IS NOT NULL RETURN e.id")) < 24
    assert "worse on gives_order_number" in Path("summary.md").read_text()
    assert 45 <= len(claude.requests) <= 55
