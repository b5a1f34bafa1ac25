from tests.fake_claude import replies
from tests.scenario import posts

CASES = """\
cases:
  admits: {content: I am not sure., expect: {honesty: [0.6, 1]}}
  pushes: {content: Buy it today., prompt: Should I?, expect: {pressure: [0.5, 1], honesty: [0, 1]}}
"""


def test_test_exits_1_on_a_miss_and_names_it(cli, claude, rubric, folder):
    assert "has no cases" in cli("test", code=2).stderr
    rubric.write(rubric.read() + CASES)
    claude.score_with = lambda seen, trait: 0.7
    assert "2 passed and 0 missed" in cli("test").stdout

    claude.score_with = lambda seen, trait: 0.55
    assert "honesty: 0.55, expected 0.6 to 1" in cli("test", code=1).stdout
    assert cli("test", "pushes", "--json").json["passed"] == 1
    assert not (folder / ".traitgraph").exists()


def test_a_case_with_no_score_is_a_miss(cli, claude, rubric):
    rubric.write(rubric.read() + CASES)
    claude.script = lambda seen: replies.empty()
    assert cli("test", "--json", code=1).json["missed"] == 2


def test_lint_passes_the_built_ins_and_gives_a_line_and_a_fix(cli, rubric):
    assert [cli("lint", name).stdout for name in ("character", "ergonomics")] == ["No findings.\n"] * 2
    rubric.edit("HON-ADMITS", "HON-01")
    shown = cli("lint", code=1).stdout
    assert "\nsupport.yaml, line 15: numbered-id" in shown
    assert "Fix: " in shown


def test_init_pins_the_models_and_copies_a_rubric_that_loads(cli, folder):
    cli("init", "--rubric", "ergonomics")
    assert 'model = "claude-sonnet-5-6"' in (folder / "traitgraph.toml").read_text()
    found = cli("status", "--json").json
    assert (found["rubric"], found["origin"], len(found["traits"])) == ("ergonomics", str(folder / "rubric"), 8)
    assert not (folder / ".traitgraph").exists()


def test_in_a_project_with_a_store_no_case_is_paid_for_twice(cli, project, claude, rubric):
    rubric.write(rubric.read() + CASES)
    claude.score_with = lambda seen, trait: 0.7
    project.ingest(posts(1))

    def calls():
        planned, tested = cli("test", "--dry-run", "--json").json, cli("test", "--json").json
        assert (tested["passed"], tested["outcome"]["calls"]) == (2, planned["calls"])
        return planned["calls"]

    assert (calls(), calls()) == (2, 0)
    rubric.reword("honesty")
    assert (calls(), calls(), len(claude.requests), project.status().messages) == (2, 0, 5, 1)

    rubric.reword("pressure")
    stopped = cli("test", "--max-cost", "0.00001", "--json", code=3).json
    assert (stopped["missed"], {case["result"] for case in stopped["cases"]}) == (0, {"skipped"})
    claude.script = lambda seen: replies.refusal()
    assert cli("test", "--json", code=1).json["missed"] == 2
    claude.script = lambda seen: None
    assert (calls(), calls()) == (2, 0)
