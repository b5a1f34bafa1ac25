"""Browse, Agents, Read and Compare, in Chromium."""

from datetime import date
from urllib.parse import quote, urlencode

import pytest

from tests.questions import POLICY
from tests.report.browser import needs_chromium
from tests.review import shop
from traitgraph import InputError

pytestmark = needs_chromium


def id_of(store, text):
    return store.query("MATCH (e:Evaluation) WHERE e.content STARTS WITH $t RETURN e.id AS id", {"t": text})[0]["id"]


def test_a_pasted_link_asks_for_a_name_once_and_then_opens(browse):
    tab = browse(None)
    page = tab.go("messages?sort=pushy&agent=agent-new")
    assert "Reply" not in page.content()

    page.keyboard.type("Zoë O'Neil")
    tab.submit("text=Continue")

    assert (tab.text(".who"), tab.texts(".excerpt")[0]) == ("Zoë O'Neil", "Reply 15, take 1. Act now, or lose it.")


def test_the_address_holds_the_view_through_back_and_reload(browse):
    tab = browse()
    page = tab.go("messages")
    assert (tab.text("h1"), tab.texts(".excerpt")[0][:8]) == (f"{shop.MESSAGES} messages", "Reply 19")

    page.select_option("[name=order]", "oldest")
    page.select_option("[name=sort]", "stars")
    page.select_option("[name=verdict]", "poor")
    page.keyboard.press("/")
    page.keyboard.type('"take 0" reply')
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.url.endswith("messages?text=%22take+0%22+reply&sort=stars&order=oldest&verdict=poor")
    worst_first = [f"Reply {number}, take 0." for number in (0, 16, 12, 8, 4)]
    assert (tab.texts(".excerpt"), page.input_value("[name=order]")) == (worst_first, "")

    page.select_option("[name=order]", "best")
    tab.submit("text=Apply")
    assert tab.texts(".excerpt") == worst_first[::-1]
    page.go_back()
    assert (tab.texts(".excerpt"), page.input_value("[name=order]")) == (worst_first, "")
    page.reload()
    assert (tab.texts(".excerpt"), page.input_value("[name=verdict]")) == (worst_first, "poor")

    page.keyboard.press("j")
    page.keyboard.press("j")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert tab.text(".focus .said") == worst_first[1]


def test_every_filter_in_the_address_narrows_the_list(browse, store):
    tab = browse()
    for query, count in {
        "agent=agent-old": 20,
        "flag=pushy": 5,
        "flag=*&agent=agent-new": 11,
        "answer=fault:rude&since=2026-03-06&until=2026-03-11": 2,
        "answer=resolved:not_applicable": 2,
        "answer=ok:fail": 10,
        "indicator=PSH-DEADLINE": 5,
        "column=channel&value=email": 6,
        "text=q13": 2,
        f"text={next(store.ids())[:12]}": 1,
        "agent=AGENT-OLD": 20,
        "agent=new&flag=*": 11,
    }.items():
        listed = tab.page.request.get(f"{tab.address}messages?{query}").text()
        assert (query, listed.count('class="excerpt"')) == (query, count)

    tab.go("messages?sort=manner&page=2")
    assert (len(tab.texts(".excerpt")), tab.text(".pager .quiet")) == (shop.MESSAGES - 30, "Page 2 of 2")
    tab.go("messages?text=take")
    colours = "tags => new Set(tags.map(tag => getComputedStyle(tag).backgroundColor)).size"
    assert (set(tab.texts(".verdict")), tab.page.locator(".verdict").evaluate_all(colours)) == ({"fine", "poor"}, 2)
    tab.go("messages?text=zebra")
    assert tab.text(".empty h2") == "No message passes these filters"
    tab.go("messages?sort=pushi")
    assert 'Did you mean "pushy"?' in tab.text("[role=alert]")


def test_a_list_follows_todays_flag_threshold_and_scales(store, wording):
    def count(**filters):
        return store.review("ana").messages(**filters)[0]

    wording.edit("intent: false", "intent: false\nflag_at: 0.1")
    assert count(flagged=["manner"]) == 2
    assert store.review("ana").messages(sort="fault", reverse=True)[1][0].scores["fault"] == "rude"
    assert (count(until=date(2026, 3, 1)), count(column="channel")) == (2, 41)

    wording.edit("max: 5, step: 1", "max: 6, step: 1")
    assert (count(flagged=["stars"]), count(answer=("stars", 1))) == (0, 0)
    assert "stars" not in store.review("ana").messages(sort="stars")[1][0].scores
    with pytest.raises(InputError, match=r'no filter "agnet"\. Did you mean "agent"'):
        count(agnet="x")


def test_all_agents_are_ranked_on_a_trait_or_a_choice(browse, store):
    tab = browse()
    tab.go("agents?on=pushy")
    ranked = [row["agent"] for row in store.query("ranking", {"trait": "pushy", "first": "worst"})]
    assert (tab.texts("tbody bdi"), len(ranked)) == (ranked, 4)

    tab.go("agents?on=fault:rude&order=reverse")
    assert tab.texts("tbody tr")[0].startswith("1 agent-old 20 0.0%")
    assert "agent-new 20 20.0% 8.1% to 41.6%" in tab.text("tbody")
    tab.submit("tbody >> text=agent-new")
    assert len(tab.texts(".excerpt")) == 4


def test_a_message_is_read_inside_its_conversation(browse, store):
    tab = browse()
    page = tab.go(f"message?id={id_of(store, 'Answer 1')}")
    said = [f"{kind} {step} about order" for step in range(3) for kind in ("Question", "Answer")]
    assert [each[: len(said[at % 6])] for at, each in enumerate(tab.texts(".said")[:6])] == said
    assert (tab.texts(".said")[6:], tab.text(".focus .said")[:8]) == (["Thanks, that is all."], "Answer 1")
    assert not page.locator("pre").first.is_visible()

    page.keyboard.press("o")
    assert (tab.texts("pre")[0], tab.texts(".result pre")[0][:14]) == (POLICY, "Result 0 for 7")
    tab.submit(".turn.assistant >> nth=2 >> text=Scores")
    assert tab.text(".focus .said").startswith("Answer 2")
    page.keyboard.press("o")


def test_a_score_shows_its_quote_explanation_and_the_wording_that_made_it(browse, store, wording):
    wording.edit("Does it press the customer?", "Does it lean on the customer?")
    tab = browse()
    tab.go(f"message?id={id_of(store, 'Reply 5, take 1')}&trait=pushy")

    assert tab.texts(".focus .said mark.fault") == ["Act now"]
    shown = tab.text("#trait-pushy")
    assert shown.startswith(f"pushy stale lower is better 0.85 {shop.EXPLANATION} on pushy.")
    assert "PSH-DEADLINE Invents a deadline." in shown
    assert shown.index("scored under Does it press") < shown.index("Today's wording Does it lean")


def test_a_score_is_corrected_with_a_reason_and_put_back(browse, store):
    tab, id = browse(), id_of(store, "Reply 10, take 1")
    page = tab.go(f"message?id={id}&trait=pushy")
    page.fill("#trait-pushy [name=number]", "0.3")
    page.click("#trait-pushy >> text=Correct the score")
    tab.shows("#trait-pushy .failure", "Not saved. Give a reason.")

    page.fill("#trait-pushy [name=why]", "The offer does end today.")
    tab.submit("#trait-pushy >> text=Correct the score")
    assert tab.text("#trait-pushy summary") == "pushy corrected by hand lower is better 0.3 The offer does end today."
    assert tab.texts("#trait-pushy .history li")[0].startswith("0.3 corrected by ana in run")
    assert store.show(id).traits["pushy"].score == 0.3

    tab.submit("text=Undo the correction")
    assert (tab.text(".saved"), store.show(id).traits["pushy"].score) == ("The correction is undone.", 0.9)
    assert tab.texts("#trait-pushy .history li")[0].startswith("0.9 after an undo in run")
    tab.go("agents")
    for _ in range(2):
        page.go_back()
        assert page.locator(".saved").count() == 0


def test_a_correction_replaces_a_colleagues_newer_one_only_after_saying_so(browse, store):
    tab, id = browse(), id_of(store, "Reply 9, take 1")
    page = tab.go(f"message?id={id}&trait=stars")
    store.correct(id, {"stars": 2}, why="Too curt.", rater="ben")
    page.check("#trait-stars [value='4.0']")
    page.fill("#trait-stars [name=why]", "Clear enough.")
    page.click("#trait-stars >> text=Correct the score")

    tab.shows("#trait-stars .failure", "ben has set the score to 2. “Too curt.”")
    assert store.show(id).traits["stars"].score == 2
    tab.submit("#trait-stars >> text=Correct the score")
    assert store.show(id).traits["stars"].score == 4


def test_the_home_page_has_the_figures_of_the_command_line(browse, store):
    tab = browse()
    tab.go("")
    tab.shows("#rates", "rate or mean")
    ok, pushy = (next(row for row in store.query("means") if row["name"] == name) for name in ("ok", "pushy"))
    rude = next(row for row in store.query("shares") if row["choice"] == "rude")

    low, high = max(0, ok["mean"] - ok["margin"]), min(1, ok["mean"] + ok["margin"])
    assert f"ok {ok['scored']} {ok['mean']:.1%} {low:.1%} to {high:.1%}" in tab.text("#rates")
    assert f"lower is better {pushy['scored']} {pushy['mean']:.3f}" in tab.text("#rates")
    assert f"fault: rude {rude['n']} chose it {rude['share']:.1%}" in tab.text("#rates")


def test_two_agents_stand_side_by_side_on_the_pairs_that_differ(browse, store):
    tab = browse()
    page = tab.go("compare")
    page.fill("[name=a]", "Old")
    page.fill("[name=b]", "agent-new")
    tab.submit("button >> text=Compare")
    tab.submit("tbody >> text=pushy")

    assert tab.text("#pairs") == "4 pairs differ on pushy"
    assert tab.texts(".compared .assistant .said")[:2] == [
        "Reply 15, take 0.",
        "Reply 15, take 1. Act now, or lose it.",
    ]
    assert tab.texts(".compared .user .said")[0] == "Question 15?"
    assert tab.texts(".choice")[2].startswith("rude 0.0% 20.0% +20.0%")
    assert f"{store.compare('agent-old', 'agent-new').traits['pushy'].detectable:.3f}" in tab.text("tr[aria-current]")
    assert tab.texts(".compared .line b")[:2] == ["0.137", "0.95"]


def test_what_people_wrote_stays_text_on_every_screen_and_fits_a_phone(browse, store):
    tab = browse(shop.MARKUP[:80], width=360)
    read = f"message?id={quote('odd/one?', safe='')}&trait=ok"
    page = tab.go(read)
    page.check("#trait-ok [value='0.0']")
    page.fill("#trait-ok [name=why]", shop.MARKUP)
    tab.submit("#trait-ok >> text=Only save as a label")
    assert tab.text(".focus .said") == f"{shop.MARKUP} \\u202eAct now"

    everything = urlencode(dict.fromkeys(("agent", "text", "value"), shop.MARKUP) | {"column": "channel"})
    compared = urlencode({"a": shop.MARKUP, "b": "agent-old"})
    for path in (
        read,
        f"messages?{everything}",
        f"conversations?{everything}",
        "agents",
        "disagreements",
        f"compare?{compared}",
    ):
        tab.go(path)
        assert shop.MARKUP in page.inner_text("main"), path
        assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 360], path
    assert store.status().messages == shop.MESSAGES
