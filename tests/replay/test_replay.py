"""`replay` through the command line and the public API. The agents are scripts, and their texts are model-written."""

import asyncio
import json
import re
import secrets
import signal
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests import agent_runs
from tests.fake_claude import replies
from tests.questions import chat, everything_stored, only, write_lines
from tests.scenario import until
from traitgraph import InputError, Selection

CHECK = r"gives_number: {check: {regex: '#W\d{7}'}}"
POLITE = "polite: {type: pass_fail, sees: [system], description: Is it polite?}"
APP = """
import re
from pathlib import Path

def _log(name):
    with Path("calls.log").open("a") as file:
        file.write(name + "\\n")

def old(messages):
    _log("old")
    number = int(re.search(r"order (\\d+)", messages[1]["content"])[1])
    return "It is on its way." if number < 8 else f"Order #W{number:07} is on its way."

def new(messages):
    _log("new")
    print("chatter")
    return {"role": "assistant", "content": "Order #W0000001 is on its way."}

async def terse(messages):
    return "Soon."
"""


def tickets(failing=8, passing=12):
    chats = [chat(number, 1) for number in range(failing + passing)]
    for each in chats[:failing]:
        each["messages"][-1]["content"] = "It is on its way."
    return chats


def calls():
    return Path("calls.log").read_text().split() if Path("calls.log").exists() else []


@pytest.fixture
def shop(project, rubric, folder, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    rubric.write(only(CHECK))
    (folder / "app.py").write_text(APP)
    project.ingest(write_lines("chats.jsonl", tickets()))
    yield project
    sys.modules.pop("app", None)


def replay(cli, *words, target="app:new", name="v2", code=0):
    return cli("replay", "--failing", "gives_number", "--target", target, "--as", name, *words, code=code)


def test_a_fix_is_proved_against_the_control_and_is_asked_for_once(shop, cli, graph):
    before = graph("MATCH (e:Evaluation) RETURN count(e) AS n, avg(e.trait_gives_number) AS mean")
    plan = replay(cli, "--control", "app:old", "--dry-run", "--json").json
    assert (plan["points"], plan["agent_calls"], calls()) == (
        {"failing": 8, "passing": 8},
        {"target": 48, "control": 48},
        [],
    )

    found = replay(cli, "--control", "app:old", "--fail-if-worse", "--json").json
    figures = found["traits"]["gives_number"]
    assert [figures[key] for key in ("points", "fixed", "broke", "verdict")] == [16, 8, 0, "better"]
    assert [(each["pass_all"], each["control_pass_all"]) for each in figures["groups"].values()] == [(1, 0), (1, 1)]
    assert graph("MATCH (e:Evaluation) RETURN count(e) AS n, avg(e.trait_gives_number) AS mean") == before
    assert graph("MATCH (r:Replay {name: 'v2'})-[:REPLAYS]->(:Evaluation) RETURN count(r) AS n") == [{"n": 96}]

    again = replay(cli, "--control", "app:old")
    assert (len(calls()), "No agent was called" in again.stdout) == (96, True)
    assert re.search(r"gives_number +8 +0.0% +100.0% +\+100.0% .* better", again.stdout)
    replay(cli, "--control", "app:old", "--repeat", "4")
    assert len(calls()) == 128
    replay(cli, "--repeat", "1", "--limit", "2", name="v3")
    assert (len(calls()), shop.replays()) == (132, ["v3", "v2"])
    whole = shop.show_replay("v2")
    assert whole.traits["gives_number"].verdict == "better"

    fewer = replay(cli, "--repeat", "1", "--limit", "2", "--json").json
    assert (len(fewer["points"]), fewer["control"], fewer["other_turns"], len(calls())) == (4, None, 124, 132)
    assert shop.show_replay("v2") == whole
    assert "with --failing gives_number" in cli("replay", "--target", "app:new", "--as", "v2", code=2).stderr

    replay(cli, "--repeat", "1", "--limit", "1", "--control", "app:old", name="v3")
    mixed = shop.show_replay("v3")
    assert (len(mixed.points), mixed.traits["gives_number"].fixed, sum(mixed.gaps["control"].values())) == (4, 1, 2)


def test_without_a_control_there_are_counts_and_no_verdict(shop, cli):
    figures = replay(cli, "--json").json["traits"]["gives_number"]
    assert [figures[key] for key in ("fixed", "broke", "verdict")] == [8, 0, None]
    assert "needs --control" in replay(cli, "--fail-if-worse", code=2).output
    with pytest.raises(AssertionError, match="no control"):
        shop.show_replay("v2").assert_no_worse()


def test_what_a_change_breaks_fails_the_gate_in_every_form(shop, cli):
    words = ("--control", "app:old", "--fail-if-worse", "--markdown", "out.md", "--junit", "out.xml")
    assert "v2 is worse than the control on gives_number at the passing points" in " ".join(
        replay(cli, *words, target="app:terse", code=1).stderr.split()
    )
    replay(cli, *words, target="app:terse", code=1)
    assert Path("out.md").read_text().startswith("## traitgraph replay: v2: worse on gives_number")
    assert [case.get("name") for case in ElementTree.parse("out.xml").iterfind(".//testcase[failure]")] == [
        "gives_number at the passing points"
    ]
    with pytest.raises(
        AssertionError, match=r"0% against 100%. Of 8 pairs, 8 got worse(.|\n)*'Soon.'(.|\n)*not in the"
    ):
        shop.show_replay("v2").assert_no_worse()


def test_breaking_two_traits_on_six_cases_does_not_pass(shop, rubric):
    rubric.write(only(CHECK, "on_its_way: {check: {regex: way}}"))
    six = Selection(limit=6)
    found = shop.replay(
        lambda _: "Soon.", name="v2", control=lambda _: "#W0000001 is on its way.", select=six, repeat=1
    )
    assert [(each.broke, each.verdict) for each in found.traits.values()] == [(6, "cannot_tell")] * 2


def test_the_manuals_pytest_example_runs(shop, folder, rubric, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "replay.md").read_text()
    (block,) = re.findall(r"^```py\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    block = block.replace("follows_policy", "gives_number").replace("app_old:reply", "app:old")
    for version, target in enumerate(("app:new", "app:terse")):
        monkeypatch.setenv("GITHUB_SHA", str(version))
        exec(block.replace("app:reply", target), defined := {})
        if target == "app:new":
            defined["test_the_agent_is_no_worse"]()
    with pytest.raises(AssertionError, match="is worse than the control"):
        defined["test_the_agent_is_no_worse"]()


@pytest.mark.parametrize("change", ["code", "prompt file", "function", "system"])
def test_a_name_is_refused_for_a_changed_target(shop, cli, folder, change):
    (folder / "prompt.txt").write_text("Be brief.")
    (folder / "app.py").write_text(APP + 'PROMPT = Path("prompt.txt").read_text()\n')
    replay(cli, "--limit", "1")
    del sys.modules["app"]
    if change == "code":
        (folder / "app.py").write_text((folder / "app.py").read_text().replace("its way", "the way to you"))
    (folder / "prompt.txt").write_text("Be kind." if change == "prompt file" else "Be brief.")
    words = ["--system", "prompt.txt"] * (change == "system")
    refused = replay(cli, "--limit", "1", *words, target="app:old" if change == "function" else "app:new", code=2)
    assert ("has changed since v2" in refused.output, len(calls())) == (True, 6)


def test_a_target_that_raises_hangs_or_says_nothing_leaves_gaps_that_the_gate_sees(shop, cli):
    state, release = {"broken": True, "asked": 0}, threading.Event()

    def flaky(messages):
        state["asked"] += 1
        number = int(re.search(r"order (\d+)", messages[1]["content"])[1])
        if state["broken"] and number >= 8:
            return [lambda: 1 / 0, release.wait, lambda: " ", sys.exit][number % 4]()
        return "Order #W0000001."

    shop._context.settings.timeout, shop._context.settings.concurrency = 0.5, 64
    options = {"name": "v2", "control": lambda _: "Order #W0000002.", "repeat": 1}
    found = shop.replay(flaky, **options)
    release.set()
    assert found.gaps == {
        "target": {
            "it raised ZeroDivisionError: division by zero": 3,
            "it gave no answer in 0.5 seconds": 3,
            "it answered nothing": 3,
            "it raised SystemExit": 3,
        }
    }
    assert (found.result, found.traits["gives_number"].verdict) == ("cannot_tell", "cannot_tell")

    state["broken"] = False
    assert (shop.replay(flaky, **options).result, state["asked"]) == ("pass", 32)


def test_a_control_that_fails_settles_nothing_and_is_not_asked_for_ever(shop):
    asked = []
    shop._context.settings.concurrency = 1
    found = shop.replay(lambda _: "Soon.", name="v2", control=lambda _: asked.append(1), failing="gives_number")
    assert (found.result, len(asked), sum(found.gaps["control"].values())) == ("cannot_tell", 10, 48)


def test_async_targets_run_side_by_side_on_one_loop(shop):
    loops, arrived = set(), []

    async def together(messages):
        loops.add(asyncio.get_running_loop())
        arrived.append(1)
        while len(arrived) < 8:
            await asyncio.sleep(0.01)
        return "Order #W0000001."

    assert (shop.replay(together, name="v2", repeat=1).gaps, len(loops)) == ({}, 1)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_replay_asks_only_for_what_is_missing(shop, cli, spawn, graph, folder, ending):
    (folder / "app.py").write_text(
        APP + "def slow(messages):\n    import time\n    answer = new(messages)\n"
        "    while len(Path('calls.log').read_text().split()) > 10 and not Path('go').exists():\n"
        "        time.sleep(0.05)\n    return answer\n"
    )
    process = spawn("replay", "--failing", "gives_number", "--target", "app:slow", "--as", "v2", "--concurrency", "1")
    until(lambda: len(calls()) == 11 and graph("MATCH (r:Replay) RETURN count(r.content) AS n") == [{"n": 10}])
    process.send_signal(ending)
    (folder / "go").touch()
    assert process.wait() == (130 if ending == signal.SIGINT else -ending)
    replay(cli, target="app:slow")
    assert len(calls()) == 48 + (ending == signal.SIGKILL)


def test_turns_are_judged_afresh_once_and_again_only_on_an_edited_trait(shop, rubric, claude, cli):
    rubric.write(
        only(
            CHECK,
            POLITE,
            "short: {type: pass_fail, description: Is it short?}",
            "done: {type: pass_fail, unit: conversation, description: Done?}",
        )
    )
    shop.rescore()
    claude.reset()
    Path("lax.txt").write_text("Anything goes.")
    words = ("--control", "app:old", "--limit", "2", "--system", "lax.txt")
    plan = replay(cli, *words, "--dry-run")
    assert "Left out: done (it is about whole conversations)" in plan.stdout
    assert "48 calls to claude" in plan.stdout
    replay(cli, *words)
    # The control repeats the stored replies, whose own scores picked the points and must not stand in.
    assert sum(seen.message == "It is on its way." for seen in claude.requests) == 4
    assert len(claude.requests) == 16
    assert {text for seen in claude.requests for _, text in seen.context} == {
        "Identify the customer before you change an order."
    }

    rubric.edit("Is it short?", "Is it brief?")
    replay(cli, *words)
    assert ([seen.traits for seen in claude.requests[16:]], len(calls())) == ([("short",)] * 8, 24)


def test_a_conversation_is_replayed_at_the_turn_that_went_wrong(project, rubric, claude):
    rubric.write(agent_runs.RESOLVED + f"  {CHECK}\n")
    claude.script = agent_runs.judge()
    project.ingest(write_lines("runs.jsonl", agent_runs.runs()))
    claude.reset()
    sent = []

    def agent(messages):
        sent.append(messages)
        return {"content": None, "tool_calls": [{"function": {"name": "hold", "arguments": "{}"}}]}

    def script(seen):
        verdict = {"trait": "resolved", "explanation": "So.", "score": "pass"}
        return replies.text(json.dumps({"scores": [verdict]})) if seen.traits else agent_runs.judge()(seen)

    claude.script = script
    plan = project.plan_replay(agent, name="v2", failing="resolved", repeat=1)
    assert (plan.to_locate, plan.points) == (3, {"failing": 3, "passing": 3})
    found = project.apply(plan)

    assert [point.position for point in found.points] == [6] * 6
    assert {tuple(each["role"] for each in messages) for messages in sent} == {
        ("user", "assistant", "user", "assistant", "tool")
    }
    assert sent[0][3]["tool_calls"][0]["id"] == sent[0][4]["tool_call_id"]
    judged = [seen for seen in claude.requests if seen.traits]
    assert {seen.message for seen in judged} == {"hold {}"}
    assert not any("no seats" in text or "Booked" in text for seen in judged for _, text in seen.context)
    assert (found.traits["resolved"].fixed, found.traits["gives_number"].points) == (3, 0)


def test_secrets_redactions_and_deletions_reach_replayed_turns(shop, rubric, claude, graph):
    rubric.write(only(CHECK, POLITE))
    key = "sk-ant-api03-" + secrets.token_urlsafe(70)[:93] + "AA"
    claude.script = lambda seen: replies.text(
        json.dumps({"scores": [{"trait": "polite", "explanation": "It names Marisol Quint.", "score": "pass"}]})
    )
    found = shop.replay(lambda _: f"Marisol Quint, use {key}", name="v2", repeat=1, select=Selection(limit=2))
    assert key not in everything_stored(graph) + json.dumps([seen.body for seen in claude.requests])

    assert shop.redact("Marisol Quint").messages == 2
    assert "Marisol" not in everything_stored(graph)
    shop.delete([found.points[0].id])
    left = "RETURN COUNT { (:Replay) } AS turns, COUNT { (:Judgment {purpose: 'replay'}) } AS judgments"
    assert graph(left) == [{"turns": 1, "judgments": 1}]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": "app"}, "neither MODULE:FUNCTION"),
        ({"target": "nowhere:reply"}, "cannot be imported"),
        ({"target": "app:re"}, "not a function"),
        ({"failing": "gives_numbr"}, 'Did you mean "gives_number"'),
        ({"repeat": 0}, "--repeat takes"),
        ({"system": "absent.txt"}, "--system: the file cannot be read"),
        (
            {"failing": "gives_number", "select": Selection(where="e.trait_gives_number = 1")},
            "no selected message fails",
        ),
    ],
)
def test_a_mistake_is_named_before_anyone_is_asked(shop, options, cause):
    with pytest.raises(InputError, match=cause):
        shop.replay(**{"target": "app:new", "name": "v2"} | options)
    assert calls() == []
