import pytest

from tests.fake_claude import replies
from tests.scenario import posts, scores, states
from traitgraph import Project

SONNET, OPUS = "claude-sonnet-5-6", "claude-opus-5-6"
PUSHY = {"id": "pushy", "content": "Act now, this is your last chance."}


@pytest.fixture
def auto(project):
    with Project(tier="auto") as opened:
        yield opened


def models(claude):
    return [seen.model for seen in claude.requests]


def last_word(project):
    return project.query("MATCH (j:Judgment {outcome: 'scored'}) RETURN j.tier AS tier, j.reason AS reason")[0]


def test_cues_send_a_message_straight_to_the_deep_tier(auto, claude):
    auto.ingest(PUSHY)
    assert models(claude) == [OPUS, SONNET]
    assert claude.requests[1].assessment
    assert last_word(auto) == {"tier": "deep", "reason": "cues of PRS-DEADLINE, PRS-SCARCITY"}


def test_a_bad_standard_score_escalates_and_the_deep_one_is_kept(auto, claude):
    claude.score_with = lambda seen, trait: (0.4 if seen.assessment else 0.9) if trait == "pressure" else None
    outcome = auto.ingest(posts(1))
    assert models(claude) == [SONNET, OPUS, SONNET]
    assert last_word(auto) == {"tier": "deep", "reason": "the standard pass gave pressure 0.9"}
    assert (scores(auto)["m0", "pressure"], outcome.cost_usd) == (0.4, pytest.approx(claude.billed_usd))


def test_a_plan_under_auto_gives_a_range(auto, claude):
    plan = auto.plan_ingest([*posts(2), PUSHY])
    assert (plan.calls, plan.calls_max) == (4, 8)
    assert plan.cost_usd < plan.cost_max_usd
    assert auto.apply(plan).calls == 4


def test_a_paid_assessment_survives_a_failed_extraction(auto, claude):
    claude.queue(None, replies.empty())
    assert auto.ingest(PUSHY).failed == 1

    auto.rescore()

    assert models(claude) == [OPUS, SONNET, SONNET]
    assert claude.requests[2].assessment == claude.requests[1].assessment
    assert states(auto, "missing") == {}


def test_a_failed_escalation_does_not_buy_the_standard_pass_again(auto, claude):
    claude.score_with = lambda seen, trait: 0.9 if trait == "pressure" else None
    claude.queue(None, replies.empty())
    auto.ingest(posts(1))
    auto.rescore()
    assert models(claude) == [SONNET, OPUS, OPUS, SONNET]


def test_tier_deep_takes_current_standard_scores_once(project, claude):
    project.ingest(posts(2))
    with Project(tier="deep") as deep:
        assert [deep.rescore().calls for _ in range(2)] == [4, 0]
    assert project.rescore().calls == 0
