"""The screens of `replay` and `watch`, in Chromium. The log is model-written."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.questions import only, write_lines
from tests.report.browser import needs_chromium
from tests.review.shop import MARKUP
from traitgraph import Project, Selection

pytestmark = needs_chromium


def row(number):
    """Twenty a day. On the sixth day a new version starts to say sorry."""
    is_new = number >= 100
    return {
        "id": number,
        "created_at": (datetime(2026, 3, 1, tzinfo=UTC) + timedelta(minutes=72 * number)).isoformat(),
        "version": MARKUP if is_new else "1",
        "plan": "paid",
        "prompt": f"Question {number}?",
        "response": f"{'Sorry' if is_new or number % 10 == 0 else 'Done'}, {number}.",
        "trait_topic": "bills" if number % 4 else "other",
    }


@pytest.fixture(scope="module")
def own_store():
    def fill(rubric, _patch):
        rubric.write(
            only(
                "helps: {check: {no_regex: Sorry}}",
                "topic: {type: choice, description: What?, choices: {bills: a, other: b}}",
            )
        )
        with Project(judge="none") as project:
            assert project.watch(write_lines("log.jsonl", map(row, range(140))), by="meta.plan").alarms
            fix = {
                "content": f"**Gladly.** {MARKUP}",
                "tool_calls": [{"function": {"name": "refund", "arguments": "{}"}}],
            }
            project.replay(
                lambda _: fix,
                name="v2",
                control=lambda _: "Sorry again.",
                failing="helps",
                repeat=2,
                select=Selection(limit=6),
            )

    return fill


def test_trends_have_the_figures_of_the_query_with_the_baseline_and_the_marks(browse, store, tmp_path):
    helps, bills, _ = store.trends("log.jsonl", "paid").traits
    queried = store.query("trend", {"trait": "helps", "by": "day"})
    assert [(each.mean, each.margin) for each in helps.periods] == [(each["mean"], each["margin"]) for each in queried]
    assert ({each.mean for each in bills.periods}, round(helps.baseline, 1)) == ({0.75}, 0.9)

    tab = browse()
    tab.go("trends")
    tab.submit(".places a:last-child")
    assert tab.texts(".trends figure:first-child .events span")[0] == "6 Mar 2026: alarm"
    assert [tab.page.locator(each).count() for each in (".baseline", ".event.version", ".event.alarm", "main img")] == [
        3,
        3,
        1,
        0,
    ]
    tab.shows("article", "The pass rate of helps for paid went from")
    tab.submit("article a >> nth=0")
    tab.shows("main", "Sorry")

    store.report(tmp_path / "report.html")
    assert [
        (tmp_path / "report.html").read_text().count(f'class="{each}"') for each in ("baseline", "event alarm")
    ] == [3, 1]


def test_a_replay_shows_old_and_new_side_by_side(browse):
    tab = browse()
    tab.go("replays")
    assert tab.texts("tbody tr")[0].startswith("helps 6 failing 6 0 100.0% 0.0%")
    old, new = tab.texts("article >> nth=0 >> .sides > div")
    assert ("Try 1 fail" in old, "Sorry again." in old, "Try 1 pass" in new, "refund" in new) == (True,) * 4
    assert (tab.texts("article >> nth=0 >> .sides strong")[0], tab.page.locator("main img").count()) == ("Gladly.", 0)
