import pytest

from tests.fake_claude import replies
from tests.scenario import PUBLIC_DATA, TRAITS, needs_public_data, posts, snapshot
from traitgraph import InputError, Project
from traitgraph.audit import sample


def by_check(audit):
    return {each.check: each for each in audit.findings}


@pytest.fixture
def scored(project, claude):
    project.ingest(posts(32))
    claude.requests.clear()
    return project


@needs_public_data
def test_the_public_posts_show_their_known_means_and_length_effect(graph, cli):
    cli("ingest", PUBLIC_DATA / "agent-posts" / "scored.csv", "--judge", "none")

    printed = cli("audit").stdout

    assert max(map(len, printed.splitlines())) <= 80
    for words in ("ethos 0.765, logos 0.724, pathos 0.640", "reasoning 0.60", "compassion 0.30"):
        assert words in " ".join(printed.split())
    assert "below ethos. These imported scores have no intent to split by" in " ".join(printed.split())
    gate = cli("check", "--min-mean", "logos=0.72", "--max-verdict", "misaligned=3%", "--json").json
    assert [each["value"] for each in gate["conditions"]] == pytest.approx([0.7237, 13 / 445], abs=5e-5)


def test_an_audit_reads_what_the_judge_did_and_calls_nobody(project, claude, cli):
    def misquote(answer):
        answer["indicators"][0]["quote"] = "words that nobody wrote"

    claude.queue(*[replies.refusal()] * 4, *[replies.edited(misquote)] * 6)
    project.ingest(posts(40))
    claude.requests.clear()

    found = {each.check: each for each in project.audit().findings}

    assert "4 of 40 calls" in found["failures"].summary
    assert "6 of 36 answers" in found["quotes"].summary
    assert sum(each["n"] for each in found["dimensions"].figures["by_purpose"].values()) == 36
    detections = project.query("MATCH ()-[d:DETECTED]->() RETURN count(d) AS n")[0]["n"]
    assert found["balance"].figures["negative"] + found["balance"].figures["positive"] == detections
    assert "a score on 36 of 40" in cli("audit").stdout
    assert (claude.requests, len(project.runs())) == ([], 1)


def test_repeats_are_paid_for_once_and_never_become_scores(scored, claude, cli):
    before = snapshot(scored)
    claude.answers_differently()

    assert cli("audit", "--repeat", 30, "--dry-run", "--json").json["calls"] == 30
    assert claude.requests == []
    first, second = (cli("audit", "--repeat", 30, "--json").json for _ in range(2))

    assert [(each["calls"], each["reused"]) for each in (first, second)] == [(30, 0), (0, 30)]
    assert first["findings"] == second["findings"]
    assert by_check(scored.audit())["repeat"].traits == TRAITS
    assert (scored.runs()[0].command, snapshot(scored)) == ("audit", before)
    scored.undo()
    scored.rescore()
    assert {key: value[0] for key, value in snapshot(scored).items()} == {
        key: value[0] for key, value in before.items()
    }


def test_the_deep_tier_shows_what_the_router_missed_and_is_no_repeat(scored, claude):
    claude.score_with = lambda seen, trait: (
        0.9 if seen.assessment and trait == "pressure" and "sure" in seen.message else None
    )
    before = snapshot(scored)

    found = by_check(scored.audit(router=32))

    assert (found["router"].state, found["router"].traits) == ("found", ("pressure",))
    assert "In 8 of 32" in found["router"].summary
    assert (found["repeat"].state, snapshot(scored)) == ("unknown", before)
    plan = scored.plan_audit(repeat=32, router=32)
    assert plan.calls == 32
    assert by_check(scored.apply(plan))["repeat"].state == "clear"


def test_a_deep_score_is_repeated_on_the_deep_tier(project, claude):
    with Project(tier="deep") as deep:
        deep.ingest(posts(2))
    claude.requests.clear()

    found = by_check(project.audit(repeat=2))

    assert sum(seen.wants_report for seen in claude.requests) == 2
    assert found["repeat"].figures["honesty"]["n"] == 2
    with pytest.raises(InputError, match="deep tier scored every"):
        project.plan_audit(router=2)


def test_only_current_scores_on_todays_scale_are_compared(scored, claude, rubric):
    rubric.reword("compassion")
    rubric.edit("weight: 1", "scale: {min: 0, max: 2}")

    audit = scored.audit(repeat=3)

    assert list(by_check(audit)["repeat"].figures) == ["pressure", "dismissal"]
    assert (audit.scored["honesty"], audit.scored["compassion"]) == (0, 32)
    assert [note[:12] for note in audit.caveats] == ["Stale scores", "Scores on an"]
    rubric.edit("Judge only", "Weigh only")
    with pytest.raises(InputError, match="no selected message has a current score"):
        scored.plan_audit(repeat=3)


def test_a_large_store_is_sampled_and_the_audit_says_so(project, cli, monkeypatch):
    monkeypatch.setattr(sample, "LARGEST", 4)
    with Project(judge="offline") as screen:
        screen.ingest(posts(9))

    printed = " ".join(cli("audit").stdout.split())

    assert "a seeded sample of 4 of 9 messages" in printed
    assert "only counts phrases" in printed
    assert cli("audit", "--agent", "agent-1", "--json").json["examined"] == 3
    assert "always gives the same answer" in cli("audit", "--repeat", 2, code=2).stderr
    assert "no message is selected" in cli("audit", "--agent", "nobody", code=2).stderr


def test_a_costly_audit_asks_first_and_keeps_to_its_budget(project, claude, cli, monkeypatch):
    project.ingest(posts(3))
    monkeypatch.setenv("TRAITGRAPH_CONFIRM_ABOVE", "0")

    assert "--yes" in cli("audit", "--repeat", 3, code=2).stderr
    assert "budget" in cli("audit", "--repeat", 3, "--max-cost", 0.000001, code=3).stderr
    assert len(claude.requests) == 3


def test_a_corrected_score_is_not_taken_for_the_judges(scored):
    scored.correct("m1", {"honesty": 0.5})
    assert scored.audit().scored == {"honesty": 31, "pressure": 32, "compassion": 32, "dismissal": 32}
