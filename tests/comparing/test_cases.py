"""Evidence is counted in cases: by the queries, `diff`, `compare` and `check`."""

import json
import random

import pytest

from tests.agent_runs import run
from tests.fake_claude import replies
from tests.labelling import scored_rows
from tests.questions import only
from tests.scenario import PUBLIC_DATA, needs_public_data
from traitgraph import InputError, Project

OK = "ok: {type: pass_fail, description: Is it right?}"


@pytest.fixture
def store(graph, rubric):
    rubric.write(only(OK))
    with Project(judge="none") as project:
        yield project


def talk(agent, prompts, scores, name=None):
    """The rows of one conversation, under a name that no other agent has."""
    name = name or f"{agent} {prompts}"
    return [
        {"agent": agent, "conversation": name, "prompt": prompt, "content": f"Reply {at}.", "trait_ok": score}
        for at, (prompt, score) in enumerate(zip(prompts, scores, strict=True))
    ]


def test_more_messages_of_the_same_cases_do_not_narrow_a_mean(store):
    store.ingest(scored_rows(40, "short", trait_ok=lambda n: n % 2, case=lambda n: n))
    store.ingest(scored_rows(400, "long", trait_ok=lambda n: n % 2, case=lambda n: n % 40, created_at="2026-01-01"))

    rows = {row["agent"]: row for row in store.query("means", by="agent") if row["name"] == "ok"}
    assert rows["long"]["margin"] == pytest.approx(rows["short"]["margin"]) == pytest.approx(0.162, abs=0.001)
    assert store.query("trend", by="agent")[0] | {"period": 0} == pytest.approx(
        {"agent": "long", "period": 0, "unit": "day", "n": 400, "mean": 0.5, "margin": rows["long"]["margin"]}
    )
    assert len(store.query("means", by="meta.case")) == 80
    assert "split" not in store.query("means")[0]
    for query, by in (("means", "meta.nothing"), ("means", "week"), ("ranking", "agent")):
        with pytest.raises(InputError, match="--by"):
            store.query(query, by=by)


def test_a_rescore_that_moves_three_conversations_is_no_shift(project, claude, rubric):
    def judge(seen):
        fails = "edited" in json.dumps(seen.body) and seen.message[5] in "012"
        verdict = {"trait": "ok", "explanation": "So.", "score": "fail" if fails else "pass"}
        return replies.text(json.dumps({"scores": [verdict]}))

    claude.script = judge
    rubric.write(only(OK))
    project.ingest({"conversation": n % 6, "content": f"Talk {n % 6}, reply {n}."} for n in range(24))
    rubric.edit("Is it right?", "Is it right as edited?")
    tried = project.trial(sample=24).traits["ok"]
    project.rescore()

    for shift in (tried, project.diff().traits["ok"]):
        assert (shift.differ, shift.shift, shift.moved) == (12, -0.5, False)


def test_conversations_are_paired_whole_by_how_they_open(store):
    for agent, second in (("a", 1), ("b", 0)):
        store.ingest(row for n in range(100) for row in talk(agent, [f"Task {n}", "Yes"], [1, second]))

    found = store.compare("a", "b")
    assert (found.pair_by, found.pairs, found.traits["ok"].difference, found.result) == ("opening", 100, -0.5, "fail")


def test_a_greeting_matches_nothing(store):
    for agent, start in (("a", 0), ("b", 50)):
        store.ingest(row for n in range(30) for row in talk(agent, ["Hi", f"Task {start + n}"], [1, 1]))

    with pytest.raises(InputError, match="no replies can be paired"):
        store.compare("a", "b")


@pytest.mark.parametrize("column", ["case", "prompt"])
def test_trials_with_ids_of_their_own_are_one_piece_of_evidence(store, column):
    for agent in "ab":
        fails = {"trait_ok": lambda n, agent=agent: int(agent == "a" or n % 10 > 2)}
        store.ingest(scored_rows(100, agent, **fails, **{column: lambda n: f"Task {n % 10}"}))

    found = store.compare("a", "b").traits["ok"]
    assert (found.clusters, found.difference, found.verdict) == (10, pytest.approx(-0.3), None)


@needs_public_data
def test_the_airline_runs_pair_by_case_and_show_a_planted_regression(store, rubric):
    rubric.write(only("ok: {type: pass_fail, unit: conversation, description: Was it done?}"))
    runs = json.loads((PUBLIC_DATA / "agent-runs" / "airline.json").read_text())
    for trial in (0, 1):
        store.ingest([each | {"model": f"t{trial}"} for each in runs if each["trial"] == trial])
    store.ingest(scored_rows(1, "other", trait_ok=1))
    copy = "MATCH (o:Evaluation {source_id: 'q0'}), (e:Evaluation) WHERE e.followed IS NULL AND e.case IS NOT NULL"
    store.query(f"{copy} SET e.trait_ok = e.meta_reward, e.fp_ok = o.fp_ok REMOVE e.tg_fingerprints", write=True)

    found = store.compare("t0", "t1")
    assert (found.pair_by, found.pairs, found.traits["ok"].pairs, found.result) == ("case", 50, 50, "pass")
    broken = [str(case) for case in random.Random(0).sample(range(50), 35)]
    store.query(
        "MATCH (e {meta_trial: 1}) WHERE e.case IN $cases AND e.trait_ok > 0 SET e.trait_ok = 0",
        {"cases": broken},
        write=True,
    )
    assert store.compare("t0", "t1").result == "fail"


def test_five_conversations_that_all_fail_do_not_pass(store, cli):
    for agent, score in (("a", 1), ("b", 0)):
        store.ingest(row for n in range(5) for row in talk(agent, [f"Task {n}", "Go on", "More"], [score] * 3))

    assert "it takes 6 cases" in " ".join(cli("compare", "a", "b", "--fail-if-worse", code=1).stderr.split())
    assert (store.compare("a", "b").result, store.compare("b", "a").result) == ("cannot_tell", "pass")


def test_a_rerun_counts_as_the_user_says_and_the_latest_is_the_last_seen(store, graph):
    def results(trials):
        return store.compare("a", "b", trials=trials).result, store.check(min_mean={"ok": 0.95}, trials=trials).result

    good = scored_rows(30, "b", trait_ok=1)
    broken = [row | {"content": "No.", "trait_ok": 0} for row in good[:15]] + good[15:]
    store.ingest(scored_rows(30, "a", trait_ok=1))
    store.ingest(broken)
    before = graph("MATCH (e:Evaluation) RETURN properties(e) AS e ORDER BY e.id")
    store.ingest(scored_rows(30, "a", trait_ok=1))
    assert graph("MATCH (e:Evaluation) RETURN properties(e) AS e ORDER BY e.id") == before
    assert results(None) == ("fail", "fail")

    store.ingest(good)
    assert [results(each) for each in (None, "all", "latest")] == [(x, x) for x in ("cannot_tell", "fail", "pass")]
    store.ingest(broken)
    assert results("latest") == ("fail", "fail")


def test_a_log_that_grows_is_no_rerun(store):
    first = [row | {"case": n} for n in range(8) for row in talk("b", [f"Task {n}"], [1], f"c{n}")]
    grown = [row | {"case": n} for n in range(8) for row in talk("b", [f"Task {n}", "And?"], [1, 1], f"c{n}")]
    store.ingest(first)
    store.ingest(grown + [row | {"conversation": f"d{row['case']}", "content": "Other."} for row in first])
    assert store.check(min_mean={"ok": 1}).result == "pass"


@pytest.mark.parametrize("key", ["messages", "traj"])
def test_a_runs_own_score_is_imported_and_counts_as_one_conversation(store, rubric, key):
    rubric.write(only("ok: {type: pass_fail, unit: conversation, description: Was it done?}"))
    runs = [run(task, 0) for task in range(2)]
    store.ingest({"model": "bot", "task_id": at, "trait_ok": 1, key: each["messages"]} for at, each in enumerate(runs))

    found = store.check(min_mean={"ok": 0.8})
    assert (found.result, found.conditions[0].n) == ("pass", 2)
