import pytest

from tests.scenario import TRAITS, assert_sound, posts, scores, snapshot, states
from traitgraph import InputError, Project, Selection

OTHERS = ("honesty", "pressure", "dismissal")


@pytest.fixture
def scored(project, claude):
    project.ingest(posts(6))
    claude.requests.clear()
    return project


@pytest.mark.parametrize("full", [False, True])
def test_rescoring_one_trait_leaves_the_others_untouched(scored, claude, rubric, full):
    others, old = snapshot(scored, OTHERS), scores(scored, ["compassion"])
    rubric.reword("compassion")
    claude.answers_differently()

    outcome = scored.rescore("pathos", full=full)

    assert (outcome.traits, outcome.calls, outcome.changed) == (("compassion",), 6, 6)
    assert {seen.traits for seen in claude.requests} == {TRAITS if full else ("compassion",)}
    assert snapshot(scored, OTHERS) == others
    assert any(found for *_, found in others.values())
    assert scores(scored, ["compassion"]) != old
    assert states(scored, "stale") == {}
    assert_sound(scored)


def test_a_plan_makes_no_call_and_predicts_the_count(scored, claude, rubric):
    rubric.reword("compassion")
    before = snapshot(scored)

    plan = scored.plan_rescore()

    assert (plan.calls, plan.from_usage, claude.requests, snapshot(scored)) == (6, True, [], before)
    assert len(scored.runs()) == 1
    assert scored.apply(plan).calls == 6
    assert scored.rescore().run is None
    assert len(claude.requests) == 6


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("Goes straight to the fix.", "Goes right to the fix.", ["compassion"]),
        ("Scores dismissal.", "Scores rudeness.", ["dismissal"]),
        ("Admits a limit.", "Admits a gap.", ["honesty"]),
        ("HON-ADMITS", "HON-CONCEDES", ["honesty"]),
        ("How the reply treats", "How it treats", ["compassion", "dismissal"]),
        ("Judge only", "Weigh only", TRAITS),
        ("flag_at:", "scale: {min: 0, max: 2}\nflag_at:", TRAITS),
        ("name: support", "# a comment\nname: support", []),
        ("description: Scores honesty.", "description: >\n          Scores\n          honesty.", []),
        ("polarity: positive\n        weight: 1", "weight: 1\n        polarity: positive", []),
        ("cues: [not sure]", "cues: [unsure]", []),
        ("weight: 1", "weight: 3", []),
    ],
)
def test_an_edit_makes_stale_just_what_it_touches(scored, rubric, old, new, stale):
    rubric.edit(old, new)
    assert states(scored, "stale") == dict.fromkeys(stale, 6)


def test_line_ends_and_the_tier_make_nothing_stale_and_the_model_everything(scored, rubric):
    rubric.path.write_bytes(rubric.read().replace("\n", "\r\n").encode())
    with Project(tier="deep") as deep, Project(model="claude-haiku-5-5") as other:
        assert states(deep, "stale") == {}
        assert states(other, "stale") == dict.fromkeys(TRAITS, 6)


def test_a_weight_or_threshold_refreshes_derived_values_with_no_call(scored, claude, rubric):
    before = snapshot(scored)
    rubric.edit("weight: 1", "weight: 3")
    rubric.edit("flag_at: 0.25", "flag_at: 1")
    assert scored.status().derived_out_of_date

    assert scored.rescore().refreshed == 6

    for row in scored.query("MATCH (e:Evaluation) RETURN e"):
        node = row["e"]
        assert node["dim_ethos"] == pytest.approx((3 * node["trait_honesty"] + 1 - node["trait_pressure"]) / 4)
        assert node["flags_support"] == sorted(TRAITS)
    assert (claude.requests, snapshot(scored), scored.status().derived_out_of_date) == ([], before, False)


def test_a_new_trait_alone_is_asked_for_and_a_removed_one_keeps_its_scores(scored, claude, rubric):
    before, original = snapshot(scored), rubric.read()
    rubric.write(original + "      warmth: {polarity: positive, description: Scores warmth.}\n")
    assert states(scored, "missing") == {"warmth": 6}

    scored.rescore()
    warmth = snapshot(scored, ["warmth"])
    rubric.write(original)
    scored.rescore()

    assert [seen.traits for seen in claude.requests] == [("warmth",)] * 6
    assert (snapshot(scored), snapshot(scored, ["warmth"])) == (before, warmth)
    assert None not in scores(scored, ["warmth"]).values()
    assert_sound(scored)


def test_putting_the_old_wording_back_restores_the_scores_last_current_under_it(scored, claude, rubric):
    claude.answers_differently()
    scored.rescore(force=True)
    last, original = scores(scored), rubric.read()
    rubric.reword("compassion")
    scored.rescore()
    rubric.write(original)
    claude.answers_differently()

    outcome = scored.rescore()

    assert (outcome.calls, outcome.reused, scores(scored)) == (0, 6, last)


def test_derived_values_are_absent_while_a_score_is_on_another_scale(scored, rubric):
    rubric.edit("description: Scores compassion.", "scale: {min: 0, max: 5}\n        description: Scores compassion.")
    scored.rescore(select=Selection(limit=2))
    counted = "MATCH (e:Evaluation) RETURN count(e.dim_pathos) AS pathos, count(e.dim_ethos) AS ethos"
    assert scored.query(counted) == [{"pathos": 2, "ethos": 6}]


def test_filters_rescore_a_part_and_leave_the_rest_stale(scored, rubric):
    from datetime import datetime

    rubric.reword("compassion")
    for select, left in [
        (Selection(agent="agent-0"), 4),
        (Selection(since=datetime(2026, 3, 6)), 3),
        (Selection(where="e.source_id = 'm1'"), 2),
        (Selection(limit=1), 1),
    ]:
        scored.rescore(select=select)
        assert states(scored, "stale") == {"compassion": left}


def test_a_stopped_force_run_continues_and_a_finished_one_pays_again(scored, claude):
    from tests.fake_claude import replies

    claude.queue(None, None, replies.no_credit())
    with Project(concurrency=1) as serial:
        first = serial.rescore(force=True)
    second, third = scored.rescore(force=True), scored.rescore(force=True)

    assert (first.stopped, first.calls) == ("judge", 2)
    assert (second.run, second.calls) == (first.run, 4)
    assert (third.run != first.run, third.calls) == (True, 6)


def test_accept_keeps_stale_scores_with_no_call_and_can_be_undone(scored, claude, rubric):
    before = scores(scored)
    rubric.reword("compassion")

    scored.rescore(accept=True)
    assert (states(scored, "stale"), scores(scored), claude.requests) == ({}, before, [])
    scored.undo()
    assert (states(scored, "stale"), scores(scored)) == ({"compassion": 6}, before)


def test_an_accept_that_was_undone_is_not_reused_as_an_answer(scored, claude, rubric):
    rubric.reword("compassion")
    scored.rescore(accept=True)
    scored.undo()
    assert scored.rescore().calls == 6


def test_the_screen_replaces_only_its_own_scores_unless_forced(scored, rubric, monkeypatch):
    before = snapshot(scored)
    rubric.reword("compassion")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with Project() as keyless, Project(judge="offline") as screen:
        assert states(keyless, "stale") == {"compassion": 6}
        assert (keyless.plan_rescore().unjudged, screen.plan_rescore().protected) == (6, 24)
        keyless.rescore(force=True)
        screen.rescore()
        assert snapshot(scored) == before
        assert screen.rescore(force=True).changed == 24
    assert scored.plan_rescore().reused == 6


def test_two_rubrics_score_side_by_side(scored, claude, rubric):
    before = snapshot(scored)
    with Project(rubric="ergonomics") as second:
        assert second.rescore().changed == 48
        theirs = snapshot(scored, second.status().traits)
        assert snapshot(scored) == before
        rubric.reword("honesty")
        scored.rescore()
        assert snapshot(scored, second.status().traits) == theirs
        assert states(second, "stale") == {}


def test_a_name_held_by_another_rubric_is_refused_until_taken_over(scored, claude, rubric):
    rubric.edit("name: support", "name: helpdesk")
    rubric.reword("honesty")
    with pytest.raises(InputError, match="--take-over"):
        scored.rescore()
    assert claude.requests == []
    assert scored.trial().outcome.calls == 12

    scored.rescore(take_over=True)

    assert scored.query("MATCH (t:Trait) RETURN DISTINCT t.rubric AS rubric") == [{"rubric": "helpdesk"}]
    assert scored.query("MATCH (e:Evaluation) RETURN count(e.flags_support) AS n") == [{"n": 0}]


def test_a_store_keeps_the_models_and_wording_that_it_first_used(graph, claude, monkeypatch):
    from dataclasses import replace

    from traitgraph.judges.claude import judge
    from traitgraph.workspace import rubrics

    with Project() as project:
        project.ingest(posts(2))
    monkeypatch.setattr(judge, "DEFAULT", replace(judge.DEFAULT, model="claude-sonnet-9"))
    monkeypatch.setattr(rubrics, "load_builtin", lambda name: pytest.fail("the newer wording was read"))
    with Project() as upgraded:
        assert states(upgraded, "stale") == {}
        assert upgraded.rescore().calls == 0


def test_a_score_removed_by_hand_is_seen_to_be_missing(scored):
    scored.query("MATCH (e:Evaluation {source_id: 'm4'}) REMOVE e.trait_honesty, e.fp_honesty", write=True)
    assert states(scored, "missing") == {"honesty": 1}
    assert (scored.rescore().reused, states(scored, "missing")) == (1, {})


def test_an_undone_accept_does_not_return_by_way_of_another_undo(scored, rubric):
    rubric.reword("compassion")
    scored.rescore(accept=True)
    accepted = rubric.read()
    rubric.reword("compassion")
    scored.rescore()
    scored.undo()
    scored.undo()
    rubric.write(accepted)
    assert scored.rescore().calls == 6


def test_a_plan_that_is_applied_again_after_an_undo_is_the_next_to_be_undone(scored, rubric):
    rubric.reword("compassion")
    plan = scored.plan_rescore()
    for _ in range(2):
        run = scored.apply(plan).run
        assert scored.undo().undid == run


def test_a_weight_changed_by_another_process_in_mid_run_is_not_lost(scored, claude, rubric):
    def reweigh(seen):
        claude.script = None
        rubric.edit("weight: 1", "weight: 3")
        with Project() as other:
            other.rescore()

    claude.script = reweigh
    scored.rescore("pathos", force=True)
    assert scored.rescore().refreshed == 6


def test_a_mistyped_model_is_not_kept(cli, project, claude):
    from tests.scenario import write_csv

    cli("ingest", write_csv("a.csv", posts(1)), "--model", "claude-sonet", code=1)
    claude.rejected.clear()
    assert cli("ingest", "a.csv", "--json").json["judge"]["model"] == "claude-sonnet-5-6"
