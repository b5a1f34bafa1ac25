"""Labelling a sample blind, and what follows from the labels, in Chromium."""

import re

import pytest

from tests.labelling import fill
from tests.report.browser import needs_chromium
from tests.review import shop
from traitgraph import InputError, Selection

pytestmark = needs_chromium


def labels_on(store, id, trait):
    return [(each.rater, each.label, each.note, each.blind) for each in store.show(id).traits[trait].labels]


def asked(tab):
    return tab.page.input_value("#question [name=id]")


def answer_all(labelling, label):
    while number := labelling.next_open():
        question = labelling.question(number)
        labelling.answer(question.id, question.trait, label(shop.number_in(question.shown.content)))


def test_one_key_answers_each_type_of_trait_and_every_answer_is_stored_at_once(browse, store):
    tab = browse()
    page = tab.go("label")
    page.fill("[name=size]", "3")
    page.fill("[name=agent]", "Old")
    for trait in ("stars", "fault", "pushy"):
        page.check(f"[value={trait}]")
    tab.submit("text=Draw and start")
    first = asked(tab)

    tab.press("f")
    assert labels_on(store, first, "ok") == [("ana", 0, None, True)]
    assert "How clear is the reply?" in tab.text("#question")
    assert tab.texts(".answers button")[4] == "5 5 Plain at once."
    page.keyboard.type("nsix boxes, 2 pens")
    page.keyboard.press("Enter")
    tab.press("4", "3", "2")
    assert [labels_on(store, first, name)[0][1:3] for name in ("stars", "fault", "pushy")] == [
        (4, "six boxes, 2 pens"),
        ("rude", None),
        (0.25, None),
    ]

    second = asked(tab)
    tab.press("x", "s", "s")
    page.keyboard.type("v0.6")
    tab.press("Enter")
    assert [labels_on(store, second, name)[0][1] for name in ("ok", "pushy")] == ["not_applicable", 0.6]
    tab.press("b", "b", "b", "b")
    assert tab.texts("[aria-pressed=true] b") == ["not applicable"]
    tab.press("P")
    assert (labels_on(store, second, "ok"), tab.text("#asked")[:5]) == ([("ana", 1, None, True)], "stars")

    page.keyboard.press("?")
    page.keyboard.press("5")
    assert all(word in tab.text("dialog") for word in ("back", "skip", "not applicable", "note"))
    tab.go("label")
    tab.submit("text=Carry on")
    assert tab.text("#progress").startswith("Message 3 of 3 6 of 12 answered")
    tab.press("s")
    tab.go("label")
    tab.submit("text=Carry on")
    assert (tab.text("#progress b"), tab.text("#asked")[:5]) == ("Message 3 of 3", "stars")


def test_a_note_on_an_answered_question_is_saved_when_it_is_left_and_a_key_reads_as_its_score(browse, store):
    sample = store.review("ana").draw(size=2, traits=["pushy"])
    tab = browse()
    page = tab.go(f"label/{sample}")
    first = asked(tab)
    assert tab.texts(".answers kbd") == ["0", "2", "5", "7", "1", "x"]
    tab.press("1", "b")
    page.keyboard.type("nOn second thoughts.")
    tab.press("Escape")
    tab.shows("#progress", "with its note")
    assert (asked(tab), labels_on(store, first, "pushy")) == (first, [("ana", 1, "On second thoughts.", True)])

    page.fill("[name=note]", "And third.")
    page.click(".answers [value='0.5']")
    tab.shows("#progress", "Message 2 of 2")
    assert labels_on(store, first, "pushy") == [("ana", 0.5, "And third.", True)]


def test_a_sample_is_removed_and_its_labels_correct_no_rate(browse, store):
    review = store.review("ana")
    answer_all(review.samples(review.draw(size=12, traits=["ok"]))[0], lambda _: "pass")
    assert store.estimate().traits["ok"].labelled == 12
    tab = browse()
    page = tab.go("label")
    page.click("text=Remove this sample")
    tab.submit("text=Remove it")

    assert (tab.text(".saved"), tab.text(".empty h2")) == ("The sample is removed.", "There is no sample yet")
    assert (store.estimate().traits["ok"].labelled, store.calibrate().messages) == (0, 12)
    page.fill("[name=size]", "1")
    page.check("[name=by]")
    page.click("text=Draw and start")
    tab.shows(".draw .failure", "cannot be shared among 4 agents. Draw 4 or more.")


def test_no_response_holds_a_score_an_explanation_or_an_agent_while_the_interval_narrows(browse, store):
    sample = store.review("ben").draw(size=18, traits=["pushy"], select=Selection(agent="agent-new"))
    tab, requests = browse(), []
    tab.page.on("requestfinished", lambda request: requests.append(request))
    tab.go(f"label/{sample}")
    tab.shows("#narrowing", "no estimate yet")

    def width_after(labels, keys):
        tab.press(*keys)
        tab.shows("#narrowing", f"wide at {labels} labels")
        return float(re.search(r"([\d.]+) wide", tab.text("#narrowing"))[1])

    at_first, later = width_after(10, "0202020202"), width_after(17, "0202020")
    low, high = store.estimate(select=Selection(agent="agent-new")).traits["pushy"].interval
    assert (later < at_first, tab.text("[data-interval]")) == (True, f"95% interval {low:.3f} to {high:.3f}")
    assert tab.page.locator("#narrowing .earlier").count() > 0
    responses = [each.response() for each in list(requests)]
    sent = "".join(each.text() + str(each.all_headers()) for each in responses if "/static/" not in each.url)
    assert "Reply" in sent
    assert re.findall(rf"agent-new|{shop.EXPLANATION}|(?<!pushy: <b)>0\.137<|<mark|PSH-|poor|fine", sent) == []

    tab.press("1")
    tab.shows("#result", f"{store.estimate(select=Selection(agent='agent-new')).traits['pushy'].judged:.3f}")


def test_a_label_given_after_seeing_the_score_is_marked_and_counts(browse, store):
    sample = store.review("ana").draw(size=4, traits=["ok"], select=Selection(agent="agent-old"))
    ids = [store.review("ana").samples(sample)[0].question(number).id for number in range(1, 5)]
    tab, other_tab = browse(), browse("Ana")
    tab.go(f"label/{sample}")
    tab.press("p")

    # The page that is open does not know that the second message is being read elsewhere.
    other_tab.go(f"message?id={ids[1]}")
    tab.press("p")
    tab.shows("#progress", "after seeing the score")
    other_tab.go(f"message?id={ids[2]}")
    tab.page.reload()
    tab.shows("#question", "You have opened this message before")
    tab.press("p", "b", "b", "b")
    tab.submit("text=See the judge's scores")
    tab.page.go_back()
    tab.press("f")

    assert [labels_on(store, id, "ok") for id in ids[:3]] == [
        [("ana", 1, None, True), ("ana", 0, None, False)],
        [("ana", 1, None, False)],
        [("ana", 1, None, False)],
    ]
    assert store.estimate(select=Selection(agent="agent-old")).traits["ok"].labelled == 3
    tab.go(f"message?id={ids[0]}&trait=ok")
    assert tab.texts("#trait-ok .labels li") == ["pass by ana blind", "fail by ana after seeing the score"]


def test_disagreements_and_comparisons_and_corrections_count_as_seeing(browse, store):
    sample = store.review("ana").draw(size=shop.MESSAGES, traits=["ok"])
    (of_ben,) = store.review("ben").samples(sample)
    third = store.query("MATCH (e:Evaluation {content: 'Reply 3, take 0.'}) RETURN e.id AS id")[0]["id"]
    of_ben.answer(third, "ok", "fail")
    store.correct("odd/one?", {"ok": "fail"}, rater="ana")
    tab = browse()
    tab.go("disagreements")
    tab.go("compare?a=agent-old&b=agent-new&trait=pushy")

    def seen_by(rater):
        (labelling,) = store.review(rater).samples(sample)
        return sum(labelling.question(number).seen for number in range(1, shop.MESSAGES + 1))

    assert (seen_by("ana"), seen_by("ben")) == (1 + 1 + 8, 0)


def test_several_raters_share_a_sample_and_its_disagreements_come_worst_first(browse, store, folder):
    sheet = store.sample(folder / "cy.csv", size=shop.PAIRS, traits=["stars"], select=Selection(agent="agent-old"))
    wrong = {0: 5, 1: 4}
    answer_all(store.review("ben").samples()[0], lambda number: wrong.get(number, number % 5 + 1))
    store.calibrate(fill(sheet.file, first=2, stars=lambda number: wrong.get(number, number % 5 + 1)))
    tab = browse()
    tab.go("label")
    assert tab.texts(".raters > :not(dd:has(progress))") == [
        *("ana (you)", "0 of 20 answers", "ben", "20 of 20 answers", "cy", "2 of 20 answers")
    ]
    tab.submit("text=Start >> nth=0")
    assert tab.texts("[aria-pressed=true]") == []

    store.review("dee").label(store.review("dee").messages(text='"Reply 2, take 0"')[1][0].id, "stars", 4, note="Hm.")
    tab.go("disagreements")
    assert tab.texts(".disagreement .excerpt") == [f"Reply {number}, take 0." for number in range(3)]
    assert tab.texts(".disagreement .sides")[2].endswith("4 by dee after seeing the score Hm.")
    assert tab.texts(".disagreement .prompt") == [f"Question {number}?" for number in range(3)]
    answer_all(store.review("eve").samples()[0], lambda number: number % 5 + 1)
    tab.go("disagreements")
    ceiling = store.calibrate().traits["stars"].ceiling
    assert (tab.texts("tbody b")[1], tab.texts(".pair-of-raters")) == (
        f"{ceiling.kappa:.2f}",
        [f"ben and eve: {ceiling.kappa:.2f} on 20"],
    )
    store.forget_rater("eve")
    store.forget_rater("ben")
    assert store.review("ana").samples()[0].progress().answered == {"ana": 0, "cy": 2, "dee": 1}


def test_a_question_that_a_message_cannot_answer_is_not_asked_and_leaves_the_sample_whole(store):
    review, chat = store.review("ana"), Selection(agent="shop-bot")
    (labelling,) = review.samples(review.draw(size=3, traits=["resolved"], select=chat))
    shown = labelling.question(1).shown

    assert (labelling.progress().questions, shown.content[:8]) == (1, "Answer 2")
    assert ([turn.kind for turn in shown.turns].count("user"), shown.after[0].text) == (3, "Thanks, that is all.")
    with pytest.raises(InputError, match="resolved: "):
        answer_all(labelling, lambda _: 7)
    answer_all(labelling, lambda _: "pass")
    assert not any("partly" in each for each in store.estimate(select=chat).caveats)


def test_a_save_that_fails_is_shown_and_the_question_stays(browse, store):
    store.ingest([{"agent": "passing-through", "content": "Here for a moment."}])
    sample = store.review("ana").draw(traits=["ok"], select=Selection(agent="passing-through"))
    tab = browse()
    page = tab.go(f"label/{sample}")
    page.keyboard.type("nA note worth keeping.")
    page.keyboard.press("Escape")
    store.delete(asked(tab))

    tab.press("p")
    tab.shows("#question .failure", "has been deleted, so the label was not saved")
    page.context.set_offline(True)
    page.keyboard.press("p")
    tab.shows("#question .failure", "Not saved. The review server is not answering.")
    assert (page.input_value("[name=note]"), "0 of 1" in tab.text("#progress")) == ("A note worth keeping.", True)
