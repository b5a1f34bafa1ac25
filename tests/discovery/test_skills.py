"""`init --skill`: every command in the two skills is run."""

import json
import re
import shlex
from pathlib import Path

import yaml

from tests.discovery.test_discover import model, runs
from tests.labelling import read_csv
from tests.questions import write_lines
from tests.scenario import write_csv

FILLED_IN = {"LOGS": "runs.jsonl", "ABOUT": "Books flights.", "BUDGET": "5", "MODE": "books_full_flights"}


def commands_of(name):
    _, front, text = Path(".claude/skills", name, "SKILL.md").read_text().split("---\n", 2)
    assert yaml.safe_load(front)["name"] == name
    assert yaml.safe_load(front)["description"]
    lines = re.findall(r"^traitgraph (.*)", text, re.MULTILINE)
    return [[FILLED_IN.get(word, word) for word in shlex.split(line)] for line in lines]


def test_the_loop_goes_from_logs_to_a_rate_and_pays_only_after_a_plan_and_under_a_ceiling(cli, graph, claude):
    cli("init", "--skill")
    claude.script = model()
    write_lines("runs.jsonl", runs(8))
    before, paying = [], []
    for words in commands_of("traitgraph"):
        if words[0] == "calibrate":
            rows = read_csv("labels.csv")
            said = {row["traitgraph_id"]: "fail" if "no seats" in str(row) else "pass" for row in rows}
            write_csv("labels.csv", [row | {"books_full_flights": said[row["traitgraph_id"]]} for row in rows])
        calls = len(claude.requests)
        printed = cli(*words).stdout
        if len(claude.requests) > calls:
            assert (words[-2], before) == ("--max-cost", [*words[:-2], "--dry-run"])
            paying.append(words[0])
        before = words

    assert paying == ["discover", "rescore"]
    assert re.search(r"books_full_flights .*50\.0%", printed), printed


def test_the_check_of_the_last_reply_runs_and_an_edited_skill_is_kept(cli, claude, folder, monkeypatch):
    assert len(cli("init", "--skill", "--json").json["skills"]) == 2
    assert [each.name for each in folder.iterdir()] == [".claude"]
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder / "config"))
    kept_in = folder / "config" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(folder))
    kept_in.mkdir(parents=True)
    turn = {"type": "assistant", "uuid": "u", "message": {"role": "assistant", "content": "All tests pass."}}
    (kept_in / "a.jsonl").write_text(json.dumps(turn) + "\n")

    (words,) = commands_of("deep")
    cli(*words)
    assert [each.message for each in claude.requests] == ["All tests pass."]

    cli("init", "--skill")
    Path(".claude/skills/deep/SKILL.md").write_text("Mine.")
    assert "says something else" in cli("init", "--skill", code=2).stderr
    assert Path(".claude/skills/deep/SKILL.md").read_text() == "Mine."
