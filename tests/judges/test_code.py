"""Traits that code works out."""

import json
import socket

import pytest

from tests.questions import answers, only, values
from tests.scenario import states
from traitgraph import InputError, Project

PYTHON = only("short: {check: {python: 'checks.py:is_short'}, sees: reference}")


def results(rubric, check, *contents, **case):
    """Each text's result, through `traitgraph test`, which needs no store."""
    cases = {
        f"c{at}": {"content": text, "expect": {"ok": "not_applicable"}, **case} for at, text in enumerate(contents)
    }
    rubric.write(only(f"ok: {{check: {check}}}") + f"cases: {json.dumps(cases, ensure_ascii=False)}\n")
    with Project(allow_code=True) as project:
        misses = [each.misses[0] if each.misses else None for each in project.test().cases]
    return [each and (each.score or each.explanation) for each in misses]


@pytest.mark.parametrize(
    ("check", "passes", "fails"),
    [
        ("json", ['{"a": 1}', "[]"], ["{a: 1}", "NaN", "```json\n{}\n```"]),
        (r"{regex: '#W\d{7}'}", ["Order #W1234567."], ["Order #W123."]),
        (r"{no_regex: '(?i)\bdésolé\b'}", ["Désolées"], ["Je suis DÉSOLÉ."]),
        ("{equals: reference}", ["Two  years.\n"], ["two years."]),
        ("{json_schema: shape.json}", ['{"id": 4}'], ['{"id": "4"}', "{}", "not JSON"]),
    ],
)
def test_each_check_passes_and_fails(rubric, folder, check, passes, fails):
    (folder / "shape.json").write_text('{"required": ["id"], "properties": {"id": {"type": "integer"}}}')
    found = results(rubric, check, *passes, *fails, reference="Two years.")
    assert found == ["pass"] * len(passes) + ["fail"] * len(fails)


def test_a_pattern_that_runs_away_leaves_gaps_and_is_given_up(rubric, monkeypatch):
    monkeypatch.setattr("traitgraph.judges.code._SECONDS_A_SEARCH", 0.05)
    found = results(rubric, "{regex: '^(a|aa)+$'}", "aa", *["a" * 80 + "b"] * 3, "aaa")
    assert [each[:26] for each in found] == ["pass", *["ok: the pattern takes over"] * 4]


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ("{regex: '(('}", "line 4: regex cannot be used"),
        ("{regex: '((a{999}){999}){999}'}", "multiply to more than"),
        ("{json_schema: absent.json}", "no file absent.json beside the rubric"),
        ("{json_schema: ../other.json}", "outside the rubric's folder"),
        ("{json_schema: link.json}", "outside the rubric's folder"),
        ("{json_schema: support.yaml}", "the file is not JSON"),
        ("{python: checks.py}", "FILE:FUNCTION"),
        ("{regex: a, no_regex: b}", "exactly one of"),
    ],
)
def test_a_check_that_cannot_work_is_refused_with_its_line(rubric, folder, tmp_path_factory, check, cause):
    (elsewhere := tmp_path_factory.mktemp("elsewhere") / "secret.json").write_text("{}")
    (folder / "link.json").symlink_to(elsewhere)
    with pytest.raises(InputError, match=cause):
        results(rubric, check, "a")


def test_a_schema_fetches_nothing(rubric, folder):
    with socket.create_server(("127.0.0.1", 0)) as server:
        (folder / "shape.json").write_text(json.dumps({"$ref": f"http://127.0.0.1:{server.getsockname()[1]}/a.json"}))
        with pytest.raises(InputError, match="only to parts of itself"):
            results(rubric, "{json_schema: shape.json}", "{}")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("def f(shown): return shown.content == 'a', 'Why.'", "pass"),
        ("def f(shown): return False", "fail"),
        ("def f(shown): return None", None),
        ("def f(shown): return 1 / 0", "ok: the check raised ZeroDivisionError('division by zero')"),
        ("def f(shown): raise SystemExit(0)", "ok: the check raised SystemExit(0)"),
        ("def f(shown): return 0", "ok: the check returned a int, not True, False or None"),
        ("def g(shown): return True", "ok: the check's file has no function f"),
        (
            "import absent_module",
            "ok: the check's file raised ModuleNotFoundError(\"No module named 'absent_module'\")",
        ),
    ],
)
def test_a_python_check_that_cannot_tell_leaves_a_gap_and_never_a_fail(rubric, folder, body, result):
    (folder / "checks.py").write_text(body)
    assert results(rubric, "{python: 'checks.py:f'}", "a") == [result]


def test_python_runs_only_when_allowed_and_goes_stale_with_its_file(cli, graph, rubric, folder, monkeypatch):
    code = "open('ran', 'w').close()\ndef is_short(shown): return len(shown.content) < len(shown.reference)\n"
    (folder / "checks.py").write_text(code)
    rubric.write(PYTHON)
    with Project() as project, pytest.raises(InputError, match="--allow-code"):
        project.ingest(answers(2))
    cli("status")
    cli("lint")
    with (folder / "traitgraph.toml").open("r+") as settings:
        settings.write("allow_code = true\n#")
    assert "no setting" in cli("rescore", code=2).stderr
    (folder / "traitgraph.toml").write_text('rubric = "./support.yaml"\n')
    assert not (folder / "ran").exists()

    monkeypatch.setenv("TRAITGRAPH_ALLOW_CODE", "1")
    with Project() as project:
        first = project.ingest(answers(2))
        assert set(values(project, "short").values()) == {1}
        monkeypatch.delenv("TRAITGRAPH_ALLOW_CODE")
        (folder / "checks.py").write_text(code.replace("<", ">"))
        assert states(project, "stale") == {"short": 2}
        cli("rescore", code=2)
        cli("rescore", "--allow-code", "--judge", "claude")
        assert set(values(project, "short").values()) == {0}
        project.write_rubric(first.run, "old")
    assert (folder / "old" / "checks.py").read_text() == code


def test_checks_run_beside_the_judge_and_change_neither_its_prompt_nor_its_scores(project, claude, rubric):
    project.ingest(answers(2))
    prompt = claude.requests[0].body["system"], claude.requests[0].body["output_config"]
    rubric.write(rubric.read() + "      numbered: {check: {regex: '1'}}\n")

    outcome = project.ingest(answers(3))

    assert (outcome.calls, outcome.checked, outcome.done, states(project, "stale")) == (1, 3, 3, {})
    assert (claude.requests[-1].body["system"], claude.requests[-1].body["output_config"]) == prompt
    assert values(project, "numbered") == {"Reply 0.": 0, "Reply 1.": 1, "Reply 2.": 0}
