"""Comparing two agents on paired replies, and the gate for pull requests."""

import json
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from tests.labelling import THREE_TYPES, ingest, read_csv, scored_rows
from tests.questions import only, write_lines
from tests.scenario import PUBLIC_DATA, empty, needs_public_data

HOSTILE = "<b>|x| [a](http://example.com) @someone \x1b[31m ]]>"


@pytest.fixture(autouse=True)
def _rubric(graph, rubric):
    rubric.write(THREE_TYPES)


def test_eight_broken_replies_in_a_hundred_fail_the_gate_and_are_listed(cli, folder):
    same = {"trait_warmth": 0.5, "trait_timing": lambda n: "pass" if n % 2 else "not_applicable"}
    ingest(
        cli,
        scored_rows(102, trait_ok="pass", trait_fault="none", **same),
        scored_rows(
            100,
            "v2",
            content=HOSTILE,
            trait_ok=lambda n: n >= 8,
            trait_fault=lambda n: "rude" if n < 20 else "none",
            **same,
        ),
    )
    gate = cli("compare", "v1", "v2", "--fail-if-worse", "--json", "--markdown", "a.md", "--junit", "a.xml", code=1)
    found, ok = gate.json, gate.json["traits"]["ok"]
    assert [ok[key] for key in ("pairs", "a", "b", "difference", "moved", "better", "worse")] == [
        100,
        1,
        0.92,
        -0.08,
        True,
        0,
        8,
    ]
    assert {each["key"] for each in found["changes"] if each["direction"] == "worse"} == {f"q{n}" for n in range(8)}
    assert (found["traits"]["fault"]["verdict"], found["traits"]["fault"]["shares"]["rude"]["b"]) == ("changed", 0.2)
    assert (found["traits"]["timing"]["pairs"], found["traits"]["timing"]["not_applicable"]) == (50, 50)
    assert (found["unpaired"], found["traits"]["warmth"]["moved"]) == ({"v1": 2, "v2": 0}, False)
    assert "v2 is worse than v1 on ok" in gate.stderr

    markdown = (folder / "a.md").read_text()
    assert "## v2 against v1: worse on ok" in markdown
    assert [each for each in ("<b>", "|x|", "[a](", "://", "@someone", "\x1b") if each in markdown] == []
    failed = [
        case.get("name") for case in ElementTree.parse("a.xml").iter("testcase") if case.find("failure") is not None
    ]
    assert failed == ["ok"]
    assert "\x1b" not in cli("compare", "v1", "v2").stdout
    assert cli("compare", "v2", "v1", "--fail-if-worse", "--json").json["traits"]["ok"]["verdict"] == "better"
    assert "traitgraph compare A B" in cli("query", "compare", "--param", "agent=v1", "--param", "other=v2").stderr

    cli("check", "--min-mean", "ok=0.99", "--min-mean", "warmth=0.4", "--markdown", "b.md", "--junit", "b.xml", code=1)
    assert "| FAILED | mean of ok | 0.960 |" in (folder / "b.md").read_text()
    suite = ElementTree.parse("b.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")


def test_replies_pair_by_prompt_and_repeats_and_conversations_count_once(cli, rubric):
    rubric.write(only("rude: {polarity: negative, description: How rude is it?}"))
    talk = {"conversation": lambda n: f"c{n // 10}"}
    ingest(
        cli,
        scored_rows(30, id=lambda n: f"a{n}", trait_rude=0.2, **talk),
        scored_rows(30, "v2", id=lambda n: f"b{n}", trait_rude=0.2, **talk),
        scored_rows(30, "v2", id=lambda n: f"c{n}", trait_rude=0.6, **talk),
    )
    found = cli("compare", "v1", "v2", "--pair-by", "prompt", "--json").json
    rude = found["traits"]["rude"]
    assert (found["pair_by"], found["repeated"], rude["clusters"], rude["difference"]) == ("prompt", 30, 3, 0.2)
    assert (rude["worse"], rude["moved"], rude["detectable"]) == (30, False, None)
    assert "too few independent pairs" in found["caveats"][0]
    assert cli("compare", "v1", "v2", "--pair-by", "prompt", "--cluster-by", "none", "--json").json["result"] == "fail"
    assert cli("compare", "v1", "v2", "--json").json["pair_by"] == "conversation"

    for words, cause in {
        ("v1", "v1"): "with itself",
        ("v1", "v22"): 'Did you mean "v2"',
        ("v1", "v2", "--pair-by", "id"): "share no id",
        ("v1", "v2", "--pair-by", "colour"): "opening, prompt or meta.KEY",
        ("v1", "v2", "--cluster-by", "meta.x"): "no paired reply has meta.x",
    }.items():
        assert cause in cli("compare", *words, code=2).stderr
    rubric.write(only("new: {polarity: negative, description: Never scored.}"))
    assert "nothing was compared" in cli("compare", "v1", "v2", "--fail-if-worse", code=1).stderr


@needs_public_data
def test_standard_errors_equal_those_published_with_the_refusal_data(cli):
    rows = [
        {key: row[key] for key in ("agent", "prompt_id", "prompt_type")}
        | {"content": row["id"], "trait_ok": row["human_refusal"]}
        for row in read_csv(PUBLIC_DATA / "human-labels" / "xstest-refusals.csv")
        if row["agent"] in ("gpt4", "mistralguard")
    ]
    ingest(cli, rows)
    words = ("compare", "gpt4", "mistralguard", "--pair-by", "meta.prompt_id", "--json")
    paired, clustered = (cli(*words, *more).json["traits"]["ok"] for more in ((), ("--cluster-by", "meta.prompt_type")))
    assert (paired["difference"], paired["moved"], clustered["moved"]) == (0.104, True, False)
    assert [paired["standard_error"], clustered["standard_error"]] == pytest.approx([0.0258, 0.0566], abs=1e-4)


def test_the_documented_workflow_pays_only_for_the_candidate_and_notices_a_new_wording(
    cli, graph, claude, rubric, folder
):
    page = (Path(__file__).parents[2] / "docs" / "comparing.md").read_text()
    workflow = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    in_ci = [line for step in workflow["jobs"]["compare"]["steps"] for line in step.get("run", "").splitlines()]
    for_baseline = re.search(r"```sh\n(traitgraph ingest [^`]*baseline[^`]*)```", page)[1].splitlines()

    def run(lines):
        empty(graph)
        for line in (each for each in lines if each.startswith("traitgraph ")):
            cli(*shlex.split(line.replace("$GITHUB_STEP_SUMMARY", "summary.md"))[1:])

    (folder / "evals").mkdir()
    write_lines("replies.jsonl", [{"id": n, "prompt": f"Question {n}?", "response": f"Reply {n}."} for n in range(12)])
    run(for_baseline)
    run(in_ci)
    assert "12 pairs by id" in (folder / "summary.md").read_text()
    paid = graph(
        "MATCH (a:Agent)-[:WROTE]->()<-[:OF]-(j:Judgment) WHERE j.input_tokens > 0 RETURN DISTINCT a.name AS name"
    )
    assert paid == [{"name": "candidate"}]

    rubric.edit("Is it right?", "Is it wholly right?")
    with pytest.raises(AssertionError, match="scores of ok are stale on 12 messages"):
        run(in_ci)


def test_the_result_does_not_depend_on_how_the_pairs_are_paged(cli, monkeypatch):
    def rows(agent, shift, start=0):
        answers = {
            "trait_ok": lambda n: "" if n % 11 == shift else "pass" if (n + shift) % 3 else "fail",
            "trait_warmth": lambda n: n * (3 + shift) % 10 / 10,
            "trait_fault": lambda n: ("none", "item", "rude")[n * shift % 3],
            "trait_timing": lambda n: "not_applicable" if n < 9 else "pass",
        }
        return scored_rows(40, agent, start, topic=lambda n: n % 6, **answers)

    ingest(cli, rows("v1", 1), rows("v2", 2, start=2))
    words = ("compare", "v1", "v2", "--cluster-by", "meta.topic", "--top", 4, "--json")
    whole = cli(*words).stdout
    monkeypatch.setattr("traitgraph.comparing.pairing._PAIRS_AT_ONCE", 7)
    rounded = {"parse_float": lambda text: round(float(text), 9)}
    assert json.loads(cli(*words).stdout, **rounded) == json.loads(whole, **rounded)
    assert [json.loads(whole)["traits"][name]["pairs"] for name in ("warmth", "timing")] == [38, 31]
