"""Estimates hold when scores are missing, the store grows, and people label as they really do."""

from pathlib import Path

import pytest

from tests.labelling import fill, read_csv, scored_rows
from tests.questions import only
from traitgraph import Project

OK = "ok: {type: pass_fail, description: Is it right?}"


def truth(number):
    return "fail" if number % 4 == 0 else "pass"


@pytest.fixture
def store(graph, rubric):
    rubric.write(only(OK))
    with Project(judge="none") as project:
        yield project


def label(store, sheet="sheet.csv", *, size=100, first=None, ok=truth, **options):
    store.sample(sheet, size=size, **options)
    store.calibrate(fill(sheet, first=first, ok=ok))
    return store.estimate().traits["ok"]


def holds(found, rate):
    return found.interval[0] <= rate <= found.interval[1]


def test_labels_on_unscored_messages_count_and_so_do_the_messages(store):
    store.ingest(scored_rows(600, trait_ok=lambda n: None if n % 4 == 0 and n % 5 else truth(n)))
    found = label(store)
    assert (found.n, found.unscored, found.labelled, found.judged) == (480, 120, 100, 0.9375)
    assert (found.corrected, holds(found, 0.75)) == (0.75, True)


def test_skips_widen_the_interval_and_an_unfinished_sheet_does_not(store, rubric):
    store.ingest(scored_rows(800, trait_ok="pass"))
    begun = label(store, first=60)
    assert (begun.skipped, begun.provisional, begun.labelled) == (0, True, 60)

    store.forget_rater("sheet")
    found = label(store, "skips.csv", ok=lambda n: "" if n % 8 == 0 else truth(n))
    assert (found.skipped + found.labelled >= 98, found.skipped > 5, holds(found, 0.75)) == (True, True, True)
    assert found.corrected > 0.8
    assert found.interval[1] - found.interval[0] <= 0.35


def test_a_figure_is_for_the_messages_that_were_there_until_the_newer_are_sampled(store):
    store.ingest(scored_rows(400, trait_ok=truth))
    before = label(store)
    store.ingest(scored_rows(400, start=400, trait_ok="pass"))

    found = store.estimate()
    assert (found.traits["ok"].newer, found.traits["ok"].n, found.traits["ok"].interval) == (400, 400, before.interval)
    assert "400 newer ones have none" in " ".join(found.caveats)
    assert store.check(min_mean={"ok": 0.5}, corrected=True).result == "cannot_tell"

    whole = label(store, "later.csv", ok=lambda n: truth(n) if n < 400 else "fail")
    assert (whole.newer, whole.n, whole.labelled > 170, holds(whole, 0.375)) == (0, 800, True, True)


def test_an_upgrade_tells_which_messages_an_earlier_sample_was_drawn_from(store, blank_graph, cli):
    store.ingest(scored_rows(60, trait_ok=lambda n: truth(n) if n < 50 else None))
    label(store, size=20)
    store.ingest(scored_rows(30, start=60, trait_ok="pass"))
    as_recorded_then = {"design": None, "by_agent": False, "agents": ["v1"], "agent_sizes": [60]}
    blank_graph("MATCH (e:Evaluation) REMOVE e.stored_at")
    blank_graph("MATCH (r:Run {command: 'sample'}) SET r += $then", then=as_recorded_then)
    blank_graph(
        "MATCH (e:Evaluation)<-[:OF]-(j) WHERE toInteger(substring(e.source_id, 1)) >= 60 SET j.created_at = null"
    )
    blank_graph("MATCH (m:TgMigration) WHERE m.number > 4 DELETE m")

    found = cli("estimate", "--json").json["traits"]["ok"]
    assert (found["n"] + found["unscored"], found["newer"], found["labelled"], found["skipped"]) == (60, 30, 20, 0)


def test_labels_from_before_an_edit_are_used_alone_unless_the_question_has_changed(store, rubric):
    store.ingest(scored_rows(400, trait_ok=truth))
    before = label(store)
    rubric.edit("Is it right?", "Is it right by the policy?")

    found = store.estimate().traits["ok"]
    passed = sum(row["ok"] == "pass" for row in read_csv("sheet.csv"))
    assert (found.wording, found.corrected) == ("Is it right?", pytest.approx(passed / 100))
    assert found.interval[1] - found.interval[0] > 2 * (before.interval[1] - before.interval[0])
    assert (label(store, "anew.csv", size=30).wording, store.estimate().traits["ok"].labelled) == (None, 30)

    rubric.edit("type: pass_fail,", "type: pass_fail, applies_if: It answers.,")
    assert "`applies_if` has changed" in store.estimate().traits["ok"].why_not


def test_browsing_changes_no_estimate(store):
    store.ingest(scored_rows(40, trait_ok=truth))
    review = store.review("ana")
    review.messages(sort="ok", count=40)
    (labelling,) = review.samples(review.draw(size=20))
    review.read(labelling.question(3).id)
    for question in map(labelling.question, range(1, 21)):
        labelling.answer(question.id, "ok", truth(int(question.shown.content.split()[1][:-1])))

    found = store.estimate()
    assert (found.traits["ok"].labelled, found.traits["ok"].corrected, found.traits["ok"].provisional) == (
        20,
        0.75,
        False,
    )
    assert "1 labels are from a rater who had opened" in " ".join(found.caveats)


def test_a_sample_is_drawn_from_what_the_trait_can_be_asked_of(store, rubric):
    whole = "ok: {type: pass_fail, unit: conversation, description: Was it done?}"
    rubric.write(only(whole, "kind: {type: pass_fail, description: Is it kind?}"))
    store.ingest(scored_rows(700, conversation=lambda n: n // 7, trait_ok=lambda n: truth(n) if n % 7 == 6 else None))

    drawn = store.sample("few.csv", size=6, traits="ok")
    assert (drawn.population, drawn.unit, [row["ok"] for row in read_csv("few.csv")]) == (100, "conversation", [""] * 6)
    store.sample("both.csv", size=40)
    assert sum(row["ok"] == "" for row in read_csv("both.csv")) == 20
    store.calibrate(fill("both.csv", ok=truth, kind=lambda n: "fail" if n % 7 == 6 else "pass"))
    found = store.estimate().traits
    assert (found["ok"].n, found["ok"].labelled, found["kind"].corrected) == (100, 20, pytest.approx(6 / 7))


def test_a_column_can_share_out_a_sample_and_split_the_estimate(store, cli):
    store.ingest(scored_rows(500, trait_ok="pass", lang=lambda n: "de" if n < 50 else "en"))
    overall = label(store, size=40, by="meta.lang", ok=lambda n: "fail" if n < 50 else "pass")

    groups = cli("estimate", "--by", "meta.lang", "--json").json["groups"]
    assert {name: (each["ok"]["labelled"], each["ok"]["corrected"]) for name, each in groups.items()} == {
        "de": (20, 0),
        "en": (20, 1),
    }
    assert overall.corrected == pytest.approx(0.9)


def test_the_gate_and_the_report_go_by_peoples_interval(store):
    store.ingest(scored_rows(400, trait_ok="pass"))
    found = label(store)
    limits = (found.interval[0] - 0.01, found.corrected - 0.01, found.corrected + 0.01, found.interval[1] + 0.01)
    results = [store.check(min_mean={"ok": limit}, corrected=True).result for limit in limits]
    assert results == ["pass", "cannot_tell", "cannot_tell", "fail"]

    store.report("page.html")
    page = Path("page.html").read_text()
    assert f'<span class="mean">{found.corrected:.2f} <small>' in page
    assert "found none" not in page
