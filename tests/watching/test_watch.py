"""Sampling, the budget and the alarms. The log is model-written, and the fake API is the judge."""

import json
import re
import signal
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from benchmarks import watch as simulations
from tests.fake_claude import replies
from tests.fake_claude.responses import Response
from tests.fake_claude.server import Server
from tests.questions import only, write_lines
from tests.scenario import hold_after, paid_twice, until
from traitgraph import Project, Selection
from traitgraph.report.gather import gather
from traitgraph.watching import counting

CHECK = "helps: {check: {no_regex: Sorry}}"
JUDGED = "kind: {type: pass_fail, description: Is it kind?}"
RESOLVED = "resolved: {type: pass_fail, unit: conversation, description: Was it resolved?}"


class Log:
    def __init__(self):
        self.rows, self.at = 0, datetime.now(UTC) - timedelta(days=3)

    def add(self, count, *, one_in=10, **columns):
        """One reply in so many is a bad one."""
        with Path("log.jsonl").open("a") as file:
            for number in range(self.rows, self.rows + count):
                self.at += timedelta(minutes=3)
                text = f"{'Sorry, no' if number % one_in == 0 else 'Done'}: private matter {number}."
                row = {"id": number, "created_at": self.at.isoformat(), "prompt": "Help?", "response": text}
                file.write(json.dumps(row | columns) + "\n")
        self.rows += count


@pytest.fixture
def log(project, claude, monkeypatch):
    claude.score_with = lambda seen, trait: "fail" if "Sorry" in seen.message else "pass"
    monkeypatch.setattr(counting, "ANCHORS", 40)
    return Log()


@pytest.fixture
def webhook(monkeypatch):
    def respond(call):
        if server.failures:
            return server.failures.pop()
        server.posts.append(json.loads(call.body))
        return Response(b"ok")

    server = Server(respond)
    server.posts, server.failures = [], []
    monkeypatch.setenv("TRAITGRAPH_WEBHOOK_URL", f"http://127.0.0.1:{server.server_address[1]}/hooks/not-to-be-shown")
    yield server
    server.stop()


def watch(cli, *words, code=0):
    return cli("watch", "log.jsonl", *words, "--json", code=code).json


def test_only_the_sample_is_judged_and_the_rest_is_no_gap(log, project, rubric, claude, cli):
    rubric.write(only(CHECK, JUDGED))
    log.add(100)
    first = watch(cli, "--sample", "10%")["judged"]
    log.add(100)
    judged = first + watch(cli)["judged"]
    assert 8 <= judged == len(claude.requests) <= 32

    status = cli("status", "--json").json
    assert [(each["current"], each["missing"], each["unsampled"]) for each in status["traits"].values()] == [
        (200, 0, 0),
        (judged, 0, 200 - judged),
    ]
    assert (status["refreshing"], project.rescore().calls, project.ingest("log.jsonl").calls) == (None, 0, 0)
    assert cli("check", "--min-mean", "kind=0.5", "--up-to-date", "--json").json["result"] == "pass"

    rubric.edit("Sorry}}", "Sorry}}\n  brief: {check: {regex: Done}}")
    assert (project.status().traits["brief"].missing, project.rescore().changed) == (200, 200)
    more = project.rescore(sample="30%").calls
    assert (paid_twice(claude), project.status().traits["kind"].unsampled) == (0, 200 - judged - more)
    assert 40 <= judged + more <= 80

    def unjudged():
        kind = project.status().traits["kind"]
        return kind.missing, kind.unsampled

    undone = project.undo()
    assert (unjudged(), project.plan_rescore().messages) == ((0, 200 - judged), 0)
    project.undo(undone.run)
    assert unjudged() == (0, 200 - judged - more)
    assert project.ingest("log.jsonl", sample="40%").calls
    project.undo()
    assert unjudged() == (0, 200 - judged - more)

    raised = project.rescore(sample="50%", select=Selection(limit=1))
    project.rescore()
    _, outside = unjudged()
    project.undo(raised.run)
    assert unjudged() == (1, outside)


def test_a_first_sample_is_undone_and_parts_that_end_at_one_rate_are_alike(project, rubric, claude, cli):
    rubric.write(only(JUDGED, "brief: {type: pass_fail, description: Brief?}"))
    rows = [{"id": number, "content": f"Reply {number}."} for number in range(40)]
    with Project(judge="none") as storing:
        storing.ingest(rows[:20])
    project.rescore(sample="10%")
    undone = project.undo()
    assert project.plan_rescore().messages == 20
    project.undo(undone.run)
    assert project.plan_rescore().messages == 0

    project.rescore(sample="30%")
    project.ingest(rows[20:], sample="30%")
    counts = project.query("MATCH (e:Evaluation) RETURN e.sample_part AS part, count(e.trait_kind) AS n ORDER BY n")
    assert {each["part"] for each in counts} == {"at 0.1 then 0.3", "at 0.3"} and counts[1]["n"] > 1.2 * counts[0]["n"]
    cli("query", "together", code=0)


def test_parts_that_were_sampled_at_unlike_rates_count_by_their_whole_size(log, project, rubric, claude, cli, graph):
    rubric.write(only(CHECK, JUDGED, "mood: {type: choice, description: Which?, choices: {calm: Calm., sad: Sad.}}"))
    kind = claude.score_with
    claude.score_with = lambda seen, trait: (
        kind(seen, trait) if trait == "kind" else "sad" if "Sorry" in seen.message else "calm"
    )
    log.add(20, agent="a", case="refund")
    watch(cli)
    log.add(40, one_in=1, agent="a")
    watch(cli, "--sample", "25%")
    judged = graph("MATCH (e:Evaluation {sample_part: 'at 0.25'}) RETURN count(e.trait_kind) AS n")[0]["n"]
    expected = pytest.approx(18 / 60)
    assert 4 < judged < 20

    limits = ["--min-mean", "kind=0.1", "--min-mean", "helps=0.1", "--min-share", "mood.calm=0.1", "--max-flagged", "1"]
    gate = cli("check", *limits, "--json").json["conditions"]
    flagged = gate[2]["value"]
    assert [gate[0]["value"], gate[1]["value"], 1 - flagged, gate[3]["value"]] == [expected] * 4
    means = {row["name"]: row for row in cli("query", "means", "--json").json}
    assert (means["kind"]["mean"], means["helps"]["mean"]) == (expected, 0.3)
    assert project.estimate().traits["kind"].judged == expected
    (ranked,) = cli("query", "ranking", "--param", "trait=kind", "--json").json
    (chooser,) = cli("query", "choosers", "--param", "trait=mood", "--param", "choice=calm", "--json").json
    assert (ranked["mean"], chooser["share"]) == (expected, expected)
    for words in (["together"], ["reliability", "--param", "trait=kind"]):
        assert "sampled at unlike rates" in " ".join(cli("query", *words, code=2).stderr.split())
    cli("query", "together", "--where", "e.sample_part = 'at 0.25'")
    cli("report", "a.html")
    page = Path("a.html").read_text()
    assert (f"<small>{flagged:.0%}</small>" in page, "count by their whole size" in page) == (True, True)
    shown = gather(project._view(), project._context.judges, Selection(), 1, lambda *_: None).distributions
    for each in shown:
        row = means[each.measure.name]
        assert (each.mean, each.margin) == pytest.approx((row["mean"], row["margin"]))

    def mean(*filters):
        return next(row["mean"] for row in cli("query", "means", *filters, "--json").json if row["name"] == "kind")

    assert mean("--where", "e.trait_kind >= 0") == expected
    cli("export", "all.jsonl")
    cli("rescore", "--traits", "helps", "--sample", "100%")
    assert mean() == expected
    cli("delete", "--where", "true", "--yes")
    assert cli("ingest", "all.jsonl", "--keep-fingerprints", "--json").json["calls"] == 0
    assert (mean(), project.status().traits["kind"].unsampled) == (expected, 40 - judged)


def test_a_new_rate_is_for_new_replies_and_strands_none(log, project, rubric, claude, cli):
    rubric.write(only(JUDGED))

    def chats(*replies):
        turns = [each for text in replies for each in (("user", "Well?"), ("assistant", text))]
        return [
            {"conversation_id": f"c{number}", "created_at": "2026-03-01T10:00:00Z"}
            | {"messages": [{"role": role, "content": f"{text} {number}"} for role, text in turns]}
            for number in range(20)
        ]

    write_lines("log.jsonl", chats("Sorry."))
    before = watch(cli, "--sample", "25%")["calls"]
    write_lines("log.jsonl", chats("Sorry.", "Done."))
    planned = watch(cli, "--sample", "90%", "--dry-run")["calls"]
    assert watch(cli, "--sample", "90%")["calls"] == planned > before > 0
    assert project.status().traits["kind"].missing == 0
    assert cli("check", "--min-mean", "kind=0.5", "--json").json["conditions"][0]["value"] == 0.5


@pytest.mark.parametrize("command", ["ingest", "watch"])
def test_a_sample_costs_what_its_plan_says_and_leaves_earlier_scores_unweighted(
    log, project, rubric, claude, cli, command
):
    rubric.write(only(JUDGED, "brief: {type: pass_fail, description: Is it brief?}"))
    log.add(10, trait_brief="fail")
    log.add(30, trait_brief="pass")
    planned = cli(command, "log.jsonl", "--sample", "25%", "--dry-run", "--json").json["calls"]
    cli(command, "log.jsonl", "--sample", "25%")
    assert 0 < len(claude.requests) == planned < 20

    means = {row["name"]: row["mean"] for row in cli("query", "means", "--json").json}
    assert (means["brief"], cli("check", "--min-mean", "brief=0.75").exit_code) == (0.75, 0)
    assert {row["sample_part"] for row in project.scores()} == {"at 1 then 0.25"}
    assert "not random" in cli("rescore", "--sample", "50%", "--where", "e.trait_kind = 0", code=2).stderr


def test_a_source_keeps_its_sample_and_its_start_and_all_share_the_budget(project, rubric, cli):
    rubric.write(only(CHECK))
    rows = [{"timestamp": f"2026-03-{day:02}T10:00:00Z", "reply": f"Day {day}."} for day in range(1, 12)]
    write_lines("log.jsonl", rows[:10])
    assert watch(cli, "--since", "2026-03-10", "--sample", "5%")["new"] == 1
    cli("watch", write_lines("other.jsonl", [{"reply": "Other."}]), "--sample", "100%", "--daily-budget", "2")
    write_lines("log.jsonl", rows)

    plan = project.plan_watch("log.jsonl")
    assert (plan.rate, plan.daily_budget, plan.intake.new) == (0.05, 2, 1)


def test_a_fall_that_is_too_small_for_an_alarm_yet_is_shown(log, rubric, cli):
    rubric.write(only(CHECK))
    log.add(50)
    log.add(60, one_in=2)
    assert re.search(r"helps +90.0% +50 .* 50.0% of 60", cli("watch", "log.jsonl").stdout)


def test_a_rotated_log_keeps_equal_rows_of_another_time_and_no_one_is_told_to_delete_the_old(project, rubric, cli):
    rubric.write(only(CHECK))
    for day in (1, 2):
        Path("log.jsonl").unlink(missing_ok=True)
        Path("log.jsonl").write_text(json.dumps({"timestamp": f"2026-03-0{day}T10:00:00Z", "reply": "Nine."}) + "\n")
        assert project.watch("log.jsonl").intake.new == 1
    again = cli("ingest", "log.jsonl", "--json").json
    assert (again["new"], again["vanished"], project.status().messages) == (0, 0, 2)


@pytest.mark.parametrize("command", ["ingest", "rescore"])
def test_a_sample_takes_whole_conversations(project, rubric, cli, command):
    rubric.write(only(JUDGED))
    rows = [{"conversation": f"c{n // 3}", "prompt": f"Question {n}?", "response": f"Reply {n}."} for n in range(60)]
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    if command == "rescore":
        cli("ingest", "rows.jsonl", "--judge", "none")
    words = (command, *["rows.jsonl"] * (command == "ingest"), "--sample", "0.3", "--json")
    assert cli(*words, "--dry-run").json["calls"] == cli(*words).json["calls"] > 0
    counts = project.query(
        "MATCH (e:Evaluation) RETURN e.conversation, count(e.trait_kind) AS a, count(e.unsampled) AS b"
    )
    assert {(row["a"], row["b"]) for row in counts} == {(3, 0), (0, 3)}
    assert "such as 5%" in cli("rescore", "--sample", "5", code=2).output


def test_a_spike_raises_no_bill_and_a_later_day_catches_up(log, rubric, claude, cli, graph):
    rubric.write(only(CHECK, JUDGED))
    log.add(60)
    first = cli("watch", "log.jsonl", "--daily-budget", "0.19", code=3)
    assert "does not keep up with the sample: what is not judged yet" in " ".join(first.stderr.split())
    log.add(20)
    assert watch(cli, code=3)["checked"] == 20
    today = len(claude.requests)
    assert (0 < today < 60, claude.billed_usd <= 0.19) == (True, True)

    graph("MATCH (r:Run) SET r.ended_at = r.ended_at - duration('P1D')")
    cli("watch", "log.jsonl", code=3)
    assert len(claude.requests) > today
    assert (watch(cli, "--daily-budget", "inf")["backlog"], len(claude.requests), paid_twice(claude)) == (0, 80, 0)


@pytest.mark.parametrize("cause", ["agent", "judge"])
def test_an_alarm_says_who_moved_and_is_posted_once(log, project, rubric, claude, cli, webhook, cause):
    rubric.write(only(JUDGED))
    log.add(70)
    assert watch(cli)["alarms"] == []
    if cause == "judge":
        claude.score_with = lambda seen, trait: "fail"
    log.add(30, one_in=1 if cause == "agent" else 10)
    webhook.failures = [Response(b"", 500)]

    failed = cli("watch", "log.jsonl", "--json", code=1)
    (alarm,) = failed.json["alarms"]
    assert (alarm["trait"], round(alarm["baseline"], 1), alarm["recent"], alarm["cause"]) == ("kind", 0.9, 0, cause)
    assert {project.show(id).traits["kind"].score for id in alarm["examples"]} == {0}
    assert ("webhook answered" in failed.stderr, "not-to-be-shown" in failed.output) == (True, False)
    assert "pass rate of kind went from" in cli("watch", "log.jsonl", code=1).stdout
    assert watch(cli)["alarms"] == []
    log.add(30, one_in=1)
    assert [(each["continues"], each["cause"]) for each in watch(cli, code=1)["alarms"]] == [(True, cause)]

    ((key, text),) = [each for post in webhook.posts for each in post.items()]
    assert (key, f"The {cause}" in text, "private matter" in text) == ("text", True, False)
    assert len(claude.requests) == 130 + 40


def test_segments_choices_and_grades_each_have_a_baseline(log, rubric, cli, webhook):
    rubric.write(
        only(
            "topic: {type: choice, description: What?, choices: {bills: a, other: b}}",
            "warm: {polarity: positive, description: Warm?}",
        )
    )
    (Path("traitgraph.toml")).write_text('rubric = "./support.yaml"\njudge = "none"\n[watch]\nby = "meta.plan"\n')
    for _ in range(4):
        log.add(25, plan="<!channel>", trait_topic="bills", trait_warm=0.9)
        log.add(25, plan="paid", trait_topic="other", trait_warm=0.3)
    log.add(80, plan="paid", trait_topic="other", trait_warm=0.3)
    found = watch(cli)
    assert [(each["segment"], each["value"]) for each in found["baselines"] if each["trait"] == "warm"] == [
        ("<!channel>", 0.9),
        ("paid", 0.3),
    ]
    log.add(50, plan="<!channel>", trait_topic="other", trait_warm=0.4)
    alarms = watch(cli, code=1)["alarms"]
    assert {(each["segment"], each["trait"], each["choice"], each["baseline"], each["recent"]) for each in alarms} == {
        ("<!channel>", "topic", "bills", 1, 0),
        ("<!channel>", "topic", "other", 0, 1),
        ("<!channel>", "warm", None, 0.9, 0.4),
    }
    posted = webhook.posts[0]["text"]
    assert ("warm for one segment went from 0.90 to 0.40" in posted, "channel" in posted) == (True, False)


@pytest.mark.parametrize("how", ["edit", "reset"])
def test_an_edit_or_a_reset_starts_the_baseline_again_and_is_no_alarm(log, rubric, cli, how):
    rubric.write(only(CHECK, "other: {check: {regex: private}}"))
    log.add(100)
    watch(cli)
    if how == "edit":
        rubric.edit("Sorry", "Sorry|Done")
    log.add(60, one_in=10 if how == "edit" else 1)
    found = watch(cli, *["--reset-baseline"] * (how == "reset"))
    assert [(each["value"], each["conversations"]) for each in found["baselines"]] == [
        (0, 60),
        (1, 160 if how == "edit" else 60),
    ]


def test_crashes_silence_and_a_judge_that_stops_are_alarms(log, rubric, claude, cli, webhook, monkeypatch):
    rubric.write(only(JUDGED))
    log.add(60)
    watch(cli)
    log.add(20, response="")
    assert [each["kind"] for each in watch(cli, code=1)["alarms"]] == ["gaps"]

    claude.script = lambda _: replies.error(402, message="No credit is left.")
    log.add(15)
    assert [[each["kind"], each["continues"]] for _ in range(2) for each in watch(cli, code=1)["alarms"]] == [
        ["judge", False],
        ["judge", True],
    ]
    claude.script = None
    assert (watch(cli)["judged"], watch(cli)["alarms"]) == (15, [])

    tomorrow = time.time() + 25 * 3600
    monkeypatch.setattr("traitgraph.watching.running.time", type("Clock", (), {"time": lambda: tomorrow}))
    assert "Nothing new has come from log.jsonl" in cli("watch", "log.jsonl", code=1).stdout
    log.add(1)
    assert (watch(cli)["alarms"], len(webhook.posts)) == ([], 3)


def test_a_conversation_trait_waits_until_its_conversation_is_quiet(project, rubric, claude, cli, graph):
    rubric.write(only(JUDGED, RESOLVED))
    for turn in range(3):
        row = {
            "conversation": "c",
            "created_at": datetime.now(UTC).isoformat(),
            "prompt": f"Then {turn}?",
            "response": f"So {turn}.",
        }
        with Path("log.jsonl").open("a") as file:
            file.write(json.dumps(row) + "\n")
        assert watch(cli)["baselines"] == []
    assert [seen.traits for seen in claude.requests] == [("kind",)] * 3
    graph("MATCH (e:Evaluation) SET e.watched_at = e.watched_at - 3600")
    assert [each["conversations"] for _ in range(2) for each in watch(cli)["baselines"]] == [1] * 4
    assert [(seen.traits, seen.message) for seen in claude.requests[3:]] == [(("resolved",), "So 2.")]

    with Path("log.jsonl").open("a") as file:
        file.write(json.dumps(row | {"prompt": "And now?", "response": "It resumes."}) + "\n")
    watch(cli)
    graph("MATCH (e:TgUncounted) SET e.watched_at = e.watched_at - 3600")
    assert [each["conversations"] for each in watch(cli)["baselines"]] == [1, 1]
    assert [seen.traits for seen in claude.requests[4:]] == [("kind",), ("resolved",)]
    assert graph("MATCH (e:TgUncounted) RETURN e") == []

    graph("MATCH (e:Evaluation) SET e.created_at = e.created_at - duration('P1D')")
    with Path("log.jsonl").open("a") as file:
        file.write(json.dumps(row | {"prompt": "Good morning?", "response": "A new day."}) + "\n")
    watch(cli)
    graph("MATCH (e:TgUncounted) SET e.watched_at = e.watched_at - 3600")
    assert [each["conversations"] for each in watch(cli)["baselines"]] == [2, 2]


def test_a_kill_and_two_passes_at_once_lose_and_double_nothing(log, rubric, claude, cli, spawn, graph):
    rubric.write(only(CHECK, JUDGED))
    log.add(40)
    release = hold_after(claude, 10)
    killed = spawn("watch", "log.jsonl", "--concurrency", "1")
    until(lambda: len(claude.requests) == 11)
    killed.send_signal(signal.SIGKILL)
    killed.wait()
    release.set()
    log.add(20)
    assert [each.wait() for each in [spawn("watch", "log.jsonl") for _ in range(2)]] == [0, 0]
    state = json.loads(graph("MATCH (w:TgWatch) RETURN w.state AS state")[0]["state"])
    assert [each["detectors"]["+"]["seen"] for each in state["segments"][""].values()] == [60] * 3
    assert (len(claude.requests), paid_twice(claude)) == (61, 1)


def test_the_detector_is_calm_on_a_steady_stream_and_quick_on_a_doubled_rate():
    assert sum(simulations.has_false_alarm(seed, days=10) for seed in range(5)) == 0
    assert 8 <= sorted(map(simulations.hours_to_alarm, range(9)))[4] <= 36
