"""Finding the worst agents and messages in a report, in Chromium."""

from tests.questions import answers
from tests.report.browser import needs_chromium
from tests.runs.test_kinds import GIVEN, KINDS
from traitgraph import Project

pytestmark = needs_chromium

LONG_NAME = "customer-support-assistant-for-northern-europe-version-"
VERDICTS = "verdicts: {rules: [{verdict: unkind, mean_of: [compassion], below: 0.4}], otherwise: fine}"
CALM = {"trait_honesty": 1, "trait_pressure": 0, "trait_compassion": 1, "trait_dismissal": 0}


def shown(page, part):
    return page.locator(f".message:visible {part}").all_inner_texts()


def crowd():
    """Twenty-two busy agents with no fault, and three quiet ones with some."""
    busy = [CALM | {"agent": f"{LONG_NAME}{at % 22}", "content": f"Now we act, {at}."} for at in range(44)]
    quiet = [
        {"agent": "pushy", "content": "You must act\nnow.", "trait_pressure": 0.73, "id": "ticket-77"},
        {"agent": "cold", "content": "No.", "trait_dismissal": 1, "trait_compassion": 0, "trait_honesty": 0},
        {"agent": "curt", "content": "Hm.", "trait_dismissal": 0.73, "prompt": "Log line. " * 900 + "Why is it down?"},
    ]
    dated = [each | {"created_at": "2026-03-02T12:00:00Z"} for each in busy]
    return [{"id": f"row{at}"} | each for at, each in enumerate([*dated, *(CALM | each for each in quiet)])]


def test_the_worst_agents_and_messages_can_be_found(graph, rubric, folder, page):
    rubric.edit("dimensions:", f"{VERDICTS}\ndimensions:")
    with Project(judge="none") as project:
        project.ingest([*crowd(), CALM | {"id": "x", "agent": "cold", "content": "Meh.", "trait_dismissal": 0.76}])
        page.goto(project.report(folder / "report.html", embed=20).file.as_uri())
        ranked = [row["agent"] for row in project.query("ranking", {"trait": "pressure", "first": "worst", "top": 10})]

    names = page.locator("#agents bdi:visible")
    assert "pushy" not in names.all_inner_texts()
    assert len(set(names.all_inner_texts())) == 20
    page.select_option("#rank", label="Worst on pressure")
    assert (names.all_inner_texts(), ranked[0]) == (ranked, "pushy")
    page.select_option("#sort", label="Worst on pressure")
    assert (shown(page, "bdi")[0], shown(page, ".sorted-by")[:2]) == ("pushy", ["pressure: 0.73", "pressure: 0"])

    for search in ('"act now"', "“must act now”", "ticket-77"):
        page.fill("#search", search)
        assert shown(page, "bdi") == ["pushy"]
    page.fill("#search", '"why is it down?"')
    assert shown(page, ".user .said")[0].endswith("Why is it down?")
    page.click("header a:text-is('unkind')")
    assert (shown(page, ".assistant .said"), shown(page, ".verdict")) == (["No."], ["unkind"])

    assert page.locator("[data-trait=pressure] rect.flag").count() == 0
    assert page.locator("[data-trait=dismissal] rect.flag").all_text_contents() == ["0.76: 1 message", "1: 1 message"]

    page.select_option("#flag", "honesty")
    page.click("nav a[href='#traits']")
    page.select_option("#flag", "dismissal")
    for leave in (lambda: None, lambda: page.goto("about:blank")):
        leave()
        page.go_back()
        page.wait_for_timeout(200)
        assert (page.input_value("#flag"), sorted(shown(page, ".assistant .said"))) == ("dismissal", ["Meh.", "No."])
        assert names.all_inner_texts() == ranked

    page.set_viewport_size({"width": 360, "height": 700})
    page.select_option("#rank", "")
    page.locator("#agents .wide:visible").evaluate("table => table.scrollLeft = table.scrollWidth")
    row = page.locator(".profiles tbody tr").first
    name, number = row.locator("bdi").bounding_box(), row.locator("td").last.bounding_box()
    assert 0 <= name["x"] < name["x"] + name["width"] <= number["x"] < number["x"] + number["width"] <= 360
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_every_kind_of_trait_sorts_or_filters_and_its_name_stays_whole(project, claude, rubric, folder, page):
    long_name = "unprofessionalism_acknowledgement"
    rubric.write(KINDS.replace("warmth", long_name))
    given = GIVEN | {long_name: GIVEN["warmth"]}
    claude.score_with = lambda seen, trait: given[trait][int(seen.message.split()[1][:-1])]
    project.ingest([each | {"agent": f"agent-{at % 2}"} for at, each in enumerate(answers(4))])
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(project.report(folder / "report.html").file.as_uri())

    page.select_option("#sort", label="Worst on timing")
    assert shown(page, ".sorted-by") == ["timing: fail", "timing: pass", "timing: no score", "timing: no score"]
    page.select_option("#flag", label="failure: rude")
    assert shown(page, ".assistant .said") == ["Reply 3."]
    page.select_option("#flag", label="timing: not applicable")
    assert sorted(shown(page, ".assistant .said")) == ["Reply 1.", "Reply 2."]
    page.select_option("#rank", label="Worst on polite")
    assert page.locator("#agents bdi:visible").all_inner_texts() == ["agent-1", "agent-0"]
    lines_of_each_word = """name => [...name.childNodes].filter(node => node.data).map(node => {
        const range = new Range(); range.selectNode(node); return range.getClientRects().length })"""
    assert page.locator(f"[data-trait={long_name}] .name").evaluate(lines_of_each_word) == [1, 1]
