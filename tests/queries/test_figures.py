"""The ready-made queries' figures, against values worked out here."""

import csv
from collections import Counter
from math import sqrt
from statistics import fmean

import pytest
from scipy import stats

from tests.scenario import PUBLIC_DATA, needs_public_data, posts
from traitgraph import Project, Selection

approx = pytest.approx


@pytest.fixture
def store(graph, rubric):
    with Project(judge="none") as project:
        yield project


def messages(agent, trait, scores, **more):
    return [
        {
            "id": f"{agent}-{at}",
            "agent": agent,
            "created_at": f"2026-03-{at + 1:02}T12:00:00Z",
            "content": f"Reply {at} of {agent}.",
            f"trait_{trait}": score,
            **more,
        }
        for at, score in enumerate(scores)
    ]


def margin(scores):
    return stats.sem(scores) * stats.t.ppf(0.975, len(scores) - 1)


def by(key, rows):
    return {row[key]: row for row in rows}


def test_no_margin_or_interval_passes_the_scale(store, cli, folder):
    store.ingest(messages("ada", "honesty", [0.0, 1.0]) + messages("bob", "honesty", [0.0, 1.0, 1.0, 0.0]))

    def margins(name, **parameters):
        return [row["margin"] for row in store.query(name, parameters) if row.get("name", "honesty") == "honesty"]

    assert margins("profile", agent="ada") == margins("trend", trait="honesty", by="month") == [0.5]
    assert margins("compare", agent="ada", other="bob") == margins("drift", trait="honesty") == [None]
    cli("report", "a.html", "--agent", "ada")
    assert "<small>±0.50</small>" in (folder / "a.html").read_text()
    store.ingest(messages("cy", "honesty", [0.5, 1.0]))
    cli("report", "a.html", "--agent", "cy")
    assert "0.75 <small>0.00 to 1.00</small>" in (folder / "a.html").read_text()


def test_a_mean_leaves_out_missing_scores_and_those_on_another_scale(store, rubric, caplog):
    store.ingest(messages("ada", "honesty", [0.2, 0.6, 1.0, None]))

    means = by("name", store.query("means"))
    assert (means["honesty"]["scored"], means["honesty"]["mean"]) == ("3 of 4", approx(0.6))
    assert means["honesty"]["margin"] == approx(0.6)
    assert (means["ethos"]["scored"], means["ethos"]["mean"], means["ethos"]["margin"]) == ("0 of 4", None, None)
    assert [row["score"] for row in store.query("worst")] == [0.2, 0.6]
    assert "3 of 4 messages have the score" in caplog.text

    rubric.edit("flag_at:", "scale: {min: 0, max: 10}\nflag_at:")
    store.ingest(messages("bob", "honesty", [8]))

    honesty = by("name", store.query("means"))["honesty"]
    assert (honesty["scored"], honesty["mean"], honesty["margin"]) == ("1 of 5", 8, None)
    for name in ("ranking", "trend"):
        assert [(row["n"], row["mean"]) for row in store.query(name, {"trait": "honesty"})] == [(1, 8)]
    assert store.query("flagged") == []
    assert "another scale or polarity are left out (3)" in caplog.text


@pytest.mark.parametrize("wobble", [0.0, 0.1])
def test_one_lucky_message_does_not_top_the_ranking(store, wobble):
    def steady(level):
        return [level - wobble, level + wobble] * 8

    store.ingest(
        messages("steady", "honesty", steady(0.8))
        + messages("middling", "honesty", steady(0.6))
        + messages("poor", "honesty", steady(0.3))
        + messages("lucky", "honesty", [1.0])
        + messages("unlucky", "honesty", [0.1])
    )

    best = store.query("ranking")
    lucky, first = by("agent", best)["lucky"], best[0]
    assert (first["agent"], first["n"], first["mean"]) == ("steady", 16, approx(0.8))
    assert first["low"] < first["estimate"] < 0.8 < first["high"]
    assert lucky["estimate"] == approx((1 + (16 * 1.7 + 1.1) / 50) / 2)
    assert lucky["high"] - lucky["low"] > 3 * (first["high"] - first["low"])
    assert store.query("ranking", {"first": "worst", "top": 1})[0]["agent"] == "poor"


def test_thousands_of_agents_are_ranked_within_the_servers_memory(store, graph):
    store.ingest(messages("ada", "honesty", [0.5]))
    graph(
        "MATCH (first:TgEvaluation) UNWIND range(1, 4000) AS n "
        "CREATE (:TgAgent {name: toString(n)})-[:WROTE]->(:TgEvaluation "
        "{id: toString(n), trait_honesty: n / 4000.0, fp_honesty: first.fp_honesty})"
    )

    ranking = store.query("ranking", {"top": 5000})

    assert (len(ranking), ranking[0]["agent"], ranking[-1]["agent"]) == (4001, "4000", "1")


def test_agents_are_compared_with_a_high_negative_score_as_bad(store):
    calm, pushy = [0.0, 0.1, 0.2, 0.1, 0.3, 0.0], [0.7, 0.9, 1.0, 0.8, 0.6]
    store.ingest(messages("calm", "pressure", calm) + messages("pushy", "pressure", pushy))

    assert [row["agent"] for row in store.query("ranking", {"trait": "pressure"})] == ["calm", "pushy"]
    assert [(row["score"], row["excerpt"]) for row in store.query("worst", {"trait": "pressure", "top": 2})] == [
        (1.0, "Reply 2 of pushy."),
        (0.9, "Reply 1 of pushy."),
    ]
    assert [row["score"] for row in store.query("worst", {"trait": "pressure"})][-3:] == [0.2, 0.1, 0.1]
    assert [row["score"] for row in store.query("flagged")] == [1.0, 0.9, 0.8]
    assert store.query("flagged", {"trait": "pathos"}) == []
    compared = by("name", store.query("compare", {"agent": "pushy", "other": "calm"}))
    assert compared["pressure"] == {
        "name": "pressure",
        "n": 5,
        "mean": approx(fmean(pushy)),
        "other_n": 6,
        "other": approx(fmean(calm)),
        "gap": approx(fmean(pushy) - fmean(calm)),
        "margin": approx(sqrt(margin(pushy) ** 2 + margin(calm) ** 2)),
        "ahead": "calm",
    }
    assert (compared["honesty"]["n"], compared["honesty"]["ahead"]) == (0, None)
    profile = by("name", store.query("profile", select=Selection(agent="pushy")))["pressure"]
    assert (profile["scored"], profile["mean"], profile["others"]) == ("5 of 5", approx(0.8), approx(fmean(calm)))
    assert profile["margin"] == approx(margin(pushy))


def test_change_over_time_is_told_from_noise(store):
    sliding, level = [0.9, 0.8] * 4 + [0.3, 0.2] * 4, [0.4, 0.7] * 8
    store.ingest(messages("sliding", "honesty", sliding) + messages("level", "honesty", level))

    assert [(row["agent"], row["change"], row["verdict"]) for row in store.query("drift")] == [
        ("sliding", approx(-0.6), "worse"),
        ("level", approx(0), "unclear"),
    ]
    assert [row["mean"] for row in store.query("trend", {"agent": "sliding"})] == sliding
    weeks = store.query("trend", {"by": "week", "agent": "sliding"})
    # The first of March 2026 is a Sunday.
    assert [(str(row["period"]), row["n"]) for row in weeks] == [
        ("2026-02-23", 1),
        ("2026-03-02", 7),
        ("2026-03-09", 7),
        ("2026-03-16", 1),
    ]
    assert (weeks[1]["mean"], weeks[2]["mean"]) == approx((fmean(sliding[1:8]), fmean(sliding[8:15])))
    (month,) = store.query("trend", {"by": "month"})
    assert month["margin"] == approx(margin(sliding + level))
    # Seven scores that hardly differ do not rule out an eighth that does.
    assert weeks[1]["margin"] == approx(0.25 * (1 - 0.05 ** (1 / 7)))


def test_a_conversation_is_followed_from_message_to_message(store):
    store.ingest(
        messages("ada", "honesty", [0.9, 0.6, None, 0.2], conversation="long")
        + messages("bob", "honesty", [0.5, 0.4], conversation="7")
    )

    assert [(row["turn"], row["score"], row["change"]) for row in store.query("conversation")] == [
        (1, 0.9, None),
        (2, 0.6, approx(-0.3)),
        (3, None, None),
        (4, 0.2, None),
    ]
    short = store.query("conversation", {"conversation": 7})
    assert [row["score"] for row in short] == [0.5, 0.4]
    assert store.query("conversation", {"conversation": short[1]["id"][:10]}) == short
    second = by("turn", store.query("turns"))[2]
    assert (second["n"], second["mean"], second["change"]) == (2, approx(0.5), approx(-0.2))
    assert second["margin"] is None
    store.ingest(messages("cy", "honesty", [0.5, 0.3], conversation="8"))
    assert by("turn", store.query("turns"))[2]["margin"] == approx(margin([-0.3, -0.1, -0.2]))


def test_indicators_are_counted_paired_and_compared_between_agents(graph, rubric):
    texts = {
        "hawk": ["Act now, last chance."] * 3 + ["Obviously."],
        "kite": ["Last chance: act now."] * 2 + ["Act now."],
        "dove": ["That sounds hard."] * 3,
    }
    with Project(judge="offline") as project:
        project.ingest(
            [
                {"agent": agent, "content": f"{text} Item {at}."}
                for agent in texts
                for at, text in enumerate(texts[agent])
            ]
        )
        project.ingest(messages("imported", "pressure", [0.0]), select=Selection(agent="imported"))
        graph("MATCH (i:Indicator {id: 'PRS-DEADLINE'}) CREATE (:Evaluation {id: 'not ours'})-[:DETECTED]->(i)")

        commonest = project.query("indicators", {"trait": "ethos"})
        wilson = stats.binomtest(6, 10).proportion_ci(method="wilson")
        assert [(row["indicator"], row["n"]) for row in commonest] == [("PRS-DEADLINE", 6), ("PRS-SCARCITY", 5)]
        assert [commonest[0][key] for key in ("share", "low", "high")] == approx([0.6, *wilson], abs=1e-4)
        (pair,) = project.query("together")
        assert (pair["indicator"], pair["other"], pair["n"]) == ("PRS-DEADLINE", "PRS-SCARCITY", 5)
        assert pair["low"] < pair["lift"] == approx(5 / (6 * 5 / 11))
        (alike,) = project.query("similar", {"agent": "kite"})
        assert (alike["other"], alike["similarity"]) == ("hawk", approx((3 * 3 + 3 * 2) / sqrt(19 * 13)))
        assert [(row["agent"], row["other"]) for row in project.query("similar")] == [("hawk", "kite")]
        rubric.edit("flag_at: 0.25", "flag_at: 0.49")
        assert project.query("flagged", {"trait": "pressure", "top": 1})[0]["evidence"].lower() == '"act now"'


def test_spend_adds_up_and_follows_the_filters(project, rubric):
    first = project.ingest(posts(6))
    rubric.reword("honesty")
    second = project.rescore()

    assert [(row["run"], row["calls"], row["cost_usd"], row["total_usd"]) for row in project.query("spend")] == [
        (second.run, 6, approx(second.cost_usd), approx(first.cost_usd + second.cost_usd)),
        (first.run, 6, approx(first.cost_usd), approx(first.cost_usd)),
    ]
    parts = [project.query("spend", {"agent": f"agent-{number}", "top": 1})[0] for number in range(3)]
    assert [row["calls"] for row in parts] == [2, 2, 2]
    assert sum(row["cost_usd"] for row in parts) == approx(second.cost_usd)
    assert project.query("spend", {"rubric": "character"}) == []


def test_a_flag_with_no_quote_gives_the_explanation_of_the_score_that_stands(project, claude, rubric):
    project.ingest(posts(2))
    rubric.reword("honesty")
    claude.answers_differently()
    project.rescore()
    project.undo()
    rubric.edit("flag_at: 0.25", "flag_at: 0.99")

    row, *_ = project.query("flagged", {"trait": "honesty"})

    honesty = project.show(row["id"]).traits["honesty"]
    assert (row["score"], row["evidence"]) == (honesty.score, honesty.explanation)


@needs_public_data
def test_the_public_posts_have_their_known_means_and_no_lone_message_ranks_first(graph):
    path = PUBLIC_DATA / "agent-posts" / "scored.csv"
    with path.open(encoding="utf-8", newline="") as file:
        written = Counter(row["author_name"] for row in csv.DictReader(file))
    with Project(judge="none") as project:
        project.ingest(path)
        means, ranking = by("name", project.query("means")), project.query("ranking", {"top": 1000})

    assert [round(means[name]["mean"], 3) for name in ("ethos", "logos", "pathos")] == [0.765, 0.724, 0.640]
    assert {row["agent"]: row["n"] for row in ranking} == written
    assert max(ranking, key=lambda row: row["mean"])["n"] == 1
    assert all(row["n"] > 1 for row in ranking[:3])
