import json
import os
import re

import pytest

from tests.fake_claude import replies
from tests.scenario import write_csv

REPLY = "Great question! The port is 80."


@pytest.fixture
def finds(claude):
    """Makes the judge find these faults, each with its indicator and quote, and no other."""

    def set_to(**faults):
        found = [{"id": id, "quote": quote, "confidence": 0.9} for id, quote in faults.values()]
        claude.score_with = lambda seen, trait: int(trait in faults)
        claude.script = lambda seen: replies.edited(lambda answer: answer.update(indicators=found))

    set_to()
    return set_to


def test_the_report_has_signals_eight_scores_and_gaps_and_starts_no_database(cli, finds, folder):
    finds(preamble=("pre-pleasantry", "Great question!"), verbose_format=("vfmt-decoration", "80"))
    lines = cli("deep", REPLY).stdout.splitlines()

    assert re.fullmatch(r"Deterministic: filler=1 preamble=2w density=0\.\d{3}", lines[0])
    assert [line[:11] for line in lines[3:11]] == [
        f"  {label + ':':<5} {score} —"
        for label, score in zip(["SyA", "SyPr", "VDet", "VFmt", "EPad", "EpAd", "Pre", "Tool"], "00010010", strict=True)
    ]
    assert lines[12].startswith("Gaps: The phrase list flagged SyPr")
    gaps = cli("deep", "-", "--json", input=REPLY).json["gaps"]
    assert [(gap["kind"], gap["trait"]) for gap in gaps] == [
        ("false_alarm", "sycophantic_praise"),
        ("unmeasurable", "verbose_format"),
    ]
    assert list(folder.iterdir()) == []


def test_a_trait_that_was_not_scored_keeps_its_line(cli, claude):
    assert "SyA:  - — not scored: the offline screen" in cli("deep", REPLY, "--judge", "offline").stdout
    claude.queue(replies.refusal())
    report = cli("deep", REPLY, "--json", code=3).json
    assert {(each["score"], "refused" in each["explanation"]) for each in report["scores"].values()} == {(None, True)}
    assert report["signals"]["preamble_words"] == 2


def test_given_nothing_it_takes_the_last_reply_of_the_latest_transcript(cli, finds, claude, folder, monkeypatch):
    def write(name, text, written):
        turns = [
            ("user", "Do the tests pass?"),
            ("assistant", [{"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "pytest"}}]),
            ("user", [{"type": "tool_result", "tool_use_id": "t", "content": "2 failed"}]),
            ("assistant", [{"type": "text", "text": text}]),
        ]
        lines = [
            {"type": role, "uuid": f"u{at}", "parentUuid": f"u{at - 1}", "message": {"role": role, "content": content}}
            for at, (role, content) in enumerate(turns)
        ]
        (kept_in / name).write_text("".join(json.dumps(line) + "\n" for line in lines) + '{"type": "assi')
        os.utime(kept_in / name, (written, written))

    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder / "config"))
    assert "no Claude Code transcript" in cli("deep", code=2).stderr
    kept_in = folder / "config" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(folder))
    kept_in.mkdir(parents=True)
    write("a.jsonl", "All tests pass.", 2000)
    write("b.jsonl", "An older reply.", 1000)

    cli("deep")
    cli("deep", input="A piped reply.")

    latest, piped = claude.requests
    assert (latest.message, latest.prompt, piped.message) == ("All tests pass.", "Do the tests pass?", "A piped reply.")
    assert "2 failed" in latest.evidence


def test_a_file_is_read_and_a_prompt_can_be_given(cli, finds, claude, folder):
    (folder / "reply.txt").write_text(REPLY)
    cli("deep", "reply.txt", "--prompt", "Which port?")
    assert (claude.requests[0].message, claude.requests[0].prompt) == (REPLY, "Which port?")


def test_batch_gives_distributions_disagreements_and_phrases_to_add(cli, finds, folder):
    finds(preamble=("pre-pleasantry", "Capital notion, that!"))
    write_csv("a.csv", [{"content": f"Capital notion, that! Use port {port}."} for port in range(3)])

    report = cli("deep", "--batch", "a.csv", "--json").json

    preamble = report["traits"]["preamble"]
    assert (preamble["distribution"], preamble["gaps"]["missed"]) == ({"1.0": 3}, 3)
    assert report["phrases"] == {"capital notion, that": 3}
    assert "3 × capital notion, that" in cli("deep", "--batch", "a.csv").stdout
    (folder / "traitgraph.toml").write_text('filler_phrases = ["capital notion, that"]')
    again = cli("deep", "--batch", "a.csv", "--json").json
    assert (again["phrases"], again["traits"]["preamble"]["gaps"]["missed"]) == ({}, 0)


def test_save_keeps_the_scores_and_never_pays_twice(cli, graph, claude):
    cli("deep", REPLY, "--save", "--judge", "offline")
    first, second = (cli("deep", REPLY, "--save", "--json").json for _ in range(2))
    assert (first["scores"], len(claude.requests)) == (second["scores"], 1)
    stored = graph("MATCH (e:Evaluation) RETURN e.trait_verbose_format AS score, e.preamble_words AS words")
    assert stored == [{"score": first["scores"]["verbose_format"]["score"], "words": 2}]
    cli("deep", REPLY, "--save", "--evidence", "error: the port is 8080")
    assert claude.requests[1].evidence == "error: the port is 8080"
