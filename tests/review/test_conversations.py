"""Reading, noting and labelling an agent's runs, in the app, the report and the raters' pages, in Chromium."""

import json
from urllib.parse import urlsplit

import pytest

from tests import agent_runs
from tests.agent_runs import calls, result
from tests.discovery.test_discover import model
from tests.labelling import read_csv
from tests.questions import only, write_lines
from tests.report.browser import needs_chromium
from tests.review.shop import MARKUP
from traitgraph import InputError, Project, Selection
from traitgraph_cli.review.pages import browse as lists
from traitgraph_cli.review.server import ReviewServer

pytestmark = needs_chromium

RUBRIC = only(
    "resolved: {type: pass_fail, unit: conversation, sees: [system, tools], description: Was it resolved?}",
    "polite: {type: pass_fail, description: Is it polite?}",
)
RUNS = 12
LONG_RESULT = "Scanned at the depot. " * 3045 + "The very end."
REPLY = f"**You’ll** find the café\nby the gate. ![map](https://elsewhere.test/map.png) {MARKUP}"
BOT = Selection(agent="bot")


def odd_run():
    said = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Cancel my order."},
        calls("get_order", "cancel_order", order=7, reason="late"),
        result("get_order", LONG_RESULT),
        result("cancel_order", "Error: already shipped"),
        {"role": "assistant", "content": REPLY},
    ]
    return {"task_id": "odd", "reward": 1, "model": "helper", "messages": said}


def long_run():
    said = [{"role": role, "content": f"Line {at}."} for at, role in enumerate(["user", "assistant"] * 5, 1)]
    said[2:2] = [calls("wait"), result("wait", "ok")] * 60
    return {"task_id": "long", "model": "talker", "messages": said}


@pytest.fixture(scope="module")
def own_store(_fake):
    """Every other run fails at its call to `book`. The fake API scores them, finds that turn and notes it."""

    def script(seen):
        is_locating = not seen.traits and "problems" not in json.dumps(seen.body) and "<note." not in str(seen.body)
        return agent_runs.judge()(seen) if is_locating else model()(seen)

    def fill(rubric, patch):
        rubric.write(RUBRIC)
        _fake.reset()
        _fake.script = script
        for name, value in {"ANTHROPIC_API_KEY": _fake.key, "ANTHROPIC_BASE_URL": _fake.url}.items():
            patch.setenv(name, value)
        runs = [agent_runs.run(task, 0, passes=task % 2 == 0) for task in range(RUNS)]
        with Project(tier="standard") as project, Project(judge="none") as unscored:
            project.ingest(write_lines("runs.jsonl", runs))
            project.rescore(locate=True)
            project.discover(size=8)
            unscored.ingest(write_lines("others.jsonl", [odd_run(), long_run()]))

    return fill


def address_of(store, case):
    return f"conversation?id={store.review('ana').conversations(case=case)[1][0].id}"


def test_speech_is_markdown_each_call_is_a_block_and_a_long_result_can_be_read_whole(browse, store):
    tab = browse()
    page = tab.go(address_of(store, "odd"))

    assert (tab.texts(".tool"), tab.texts(".failed .tool")) == (["get_order", "cancel_order"], ["cancel_order"])
    assert page.inner_text(".failed > pre") == '{\n  "order": 7,\n  "reason": "late"\n}'
    assert (tab.text(".failed .result"), tab.text(".said strong")) == ("Result Error: already shipped", "You’ll")
    assert MARKUP in page.inner_text(".assistant .said")
    assert (page.locator("main img").count(), page.evaluate("window.ran")) == (0, None)
    page.click(".assistant >> text=Source")
    assert page.inner_text(".assistant pre:visible") == REPLY

    page.click(f"text={len(LONG_RESULT):,} characters")
    assert page.inner_text(".result pre") == LONG_RESULT
    clipped = "all => all.filter(each => each.scrollHeight > each.clientHeight + 1 && each.clientHeight).length"
    assert page.locator(".conversation *").evaluate_all(clipped) == 0

    tab.go(address_of(store, "long") + "&turn=128")
    assert (len(tab.texts("[data-turn]")), tab.text(".focus .said")) == (80, "Line 8.")
    assert 0 < page.locator(".focus").bounding_box()["y"] < 600
    tab.submit("text=Show all 130 turns")
    assert len(tab.texts("[data-turn]")) == 130


def test_conversations_are_filtered_and_read_one_after_another(browse, store, monkeypatch):
    monkeypatch.setattr(lists, "_PAGE", 2)
    review, tab = store.review("ana"), browse(width=1300)
    noted = next(each.conversations for each in review.problems().modes if each.name == "books_full_flights")
    for filters, count in [
        ({"tool": "hand_over"}, RUNS // 2),
        ({"case": "3"}, 1),
        ({"source": "others.jsonl"}, 2),
        ({"mode": "books_full_flights"}, noted),
        ({"column": "reward", "value": "1"}, RUNS // 2 + 1),
        ({"column": "reward", "value": "1.0"}, RUNS // 2 + 1),
        ({"text": "you'll CAFE"}, 1),
        ({"text": "“café by the gate”"}, 1),
        ({"text": '"cafe gate" .*'}, 0),
    ]:
        assert (filters, review.conversations(**filters)[0]) == (filters, count)

    tab.go("conversations?agent=bot&sort=resolved")
    assert (tab.text("h1"), tab.texts("tbody tr")[0][:13]) == (f"{RUNS} conversations", "1 Hi. bot 2 3")
    tab.submit("tbody tr >> nth=0")
    assert tab.text(".focus .tool") == "book"
    assert tab.texts(".focus .remark")[0] == "resolved went wrong here It booked a full flight."
    for key, case in [("]", 3), ("]", 5), ("[", 3)]:
        tab.leave_by(key)
        assert f"case {case} " in tab.text(".heading")
    tab.leave_by("u")
    assert tab.text(".pager .quiet") == f"Page 2 of {RUNS // 2}"


def test_one_key_notes_a_turn_and_the_note_follows_redaction_and_goes_when_removed(browse, store):
    tab = browse()
    page = tab.go(address_of(store, "odd"))
    page.keyboard.type(f"jjjnNever told Lindqvist. {MARKUP}")
    page.keyboard.press("Escape")
    assert "Not saved yet" in tab.text(".failed")
    page.keyboard.press("n")
    tab.leave_by("Enter")

    assert tab.text(".failed .remark") == f"ana Never told Lindqvist. {MARKUP} Remove"
    on = "MATCH (n:Note {by: 'ana'})-[:ON]->(t:Turn) RETURN n.id AS id, n.text AS text, t.tool AS tool"
    store.redact("Never told Lindqvist")
    (note,) = store.query(on)
    assert (note["tool"], note["text"][:9]) == ("cancel_order", "[REDACTED")
    with pytest.raises(InputError, match="no such note of yours"):
        store.review("ben").remove_note(note["id"])

    tab.go("problems")
    tab.submit(".loose a >> nth=0")
    tab.submit(".remark >> text=Remove")
    assert "DETACH DELETE e // {{" not in str(store.query("MATCH (n:Note|Judgment) RETURN n.text, n.note"))


def test_a_conversation_is_labelled_from_its_start_and_folds_stay_open(browse, store):
    review = store.review("ana")
    sample = review.draw(size=2, traits=["resolved"], select=Selection(where="e.source = 'others.jsonl'"))
    tab = browse()
    page = tab.go(f"label/{sample}")
    page.keyboard.press("o")
    for number in (1, 2):
        assert tab.text("#progress b") == f"Conversation {number} of 2"
        assert ("message to label" in page.inner_text("main"), page.evaluate("scrollY")) == (False, 0)
        assert page.locator(".turn.user").first.bounding_box()["y"] < 300
        assert page.locator("#conversation details:not([open])").count() == 0
        page.evaluate("scrollTo(0, 2000)")
        assert 0 < page.locator("#progress").bounding_box()["y"] < 100
        tab.press("p")
    page.evaluate("sessionStorage.clear()")


def test_each_rater_labels_a_page_of_their_own_with_no_server(browse, store, folder):
    drawn = store.sample(
        folder / "labels.html", size=12, traits="resolved", raters=["ana", "Ben Ø"], overlap=2, select=BOT
    )
    assert ([each.name for each in drawn.files.values()], drawn.messages_by_rater) == (
        ["labels-ana.html", "labels-Ben-Ø.html"],
        {"ana": 7, "Ben Ø": 7},
    )
    assert [word for word in (">bot<", "So.", "reward", "full flight") if word in drawn.files["ana"].read_text()] == []
    with pytest.raises(InputError, match="Save my answers"):
        store.calibrate(drawn.files["ana"])
    tab = browse(width=390)
    page, tab.allowed = tab.page, ("file:", "blob:")

    def label(file, first=()):
        page.goto(file.as_uri())
        for keys in first:
            page.keyboard.type(keys)
        page.reload()
        while page.is_visible("#question"):
            page.keyboard.press("F" if page.locator(".failed").count() else "p")
        with page.expect_download() as download:
            page.click("#end >> text=Save my answers")
        download.value.save_as(folder / download.value.suggested_filename)
        return folder / download.value.suggested_filename

    store.calibrate(label(drawn.files["ana"], ["nA <b>note</b>.\n"]))
    so_far = store.estimate(select=BOT).traits["resolved"]
    assert (so_far.labelled, so_far.skipped, so_far.provisional) == (7, 0, True)
    found = store.calibrate([folder / "labels-ana.json", label(drawn.files["Ben Ø"])])
    done = store.estimate(select=BOT).traits["resolved"]
    assert (found.raters, found.rejected, found.disagreements) == (["ana", "Ben Ø"], 0, [])
    assert (done.labelled, done.provisional) == (12, False)
    assert json.loads((folder / "labels-ana.json").read_text())[0]["note"] == "A <b>note</b>."

    page.goto(store.sample(folder / "odd.html", select=Selection(agent="helper")).file.as_uri())
    page.keyboard.type("cy\nf")
    page.reload()
    assert tab.text("#progress").startswith("Message 1 of 1 1 of 2 answered")
    assert (MARKUP in page.inner_text(".focus"), page.locator("img").count()) == (True, 0)
    assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 390]


def test_sheets_are_shared_among_raters_too_and_a_mistake_writes_nothing(store, cli, folder):
    printed = cli(
        "sample",
        "s.csv",
        "--size",
        9,
        "--raters",
        "ana,ben,cy",
        "--overlap",
        3,
        "--rubric",
        store.root / "support.yaml",
    )
    sheets = [read_csv(f"s-{name}.csv") for name in ("ana", "ben", "cy")]
    ids = [[row["traitgraph_id"] for row in rows] for rows in sheets]

    assert ([len(each) for each in ids], len(set().union(*ids)), ids[0][:3] == ids[2][:3]) == ([5] * 3, 9, True)
    assert (sheets[1][0]["rater"], "s-cy.csv: 5 messages for cy" in printed.stdout) == ("ben", True)
    for arguments, cause in [
        ({"raters": ["dee", "ana"]}, "is there already"),
        ({"raters": ["dee", "Dee"]}, "would both get"),
        ({"raters": ["dee", "eve"], "size": 2, "overlap": 3}, "more than the 2"),
        ({"overlap": 3}, "two or more"),
    ]:
        with pytest.raises(InputError, match=cause):
            store.sample(folder / "s.csv", **arguments)
    assert (len(list(folder.glob("s*.csv"))), len(store.review("ana").samples())) == (3, 1)


def test_the_report_opens_a_failed_conversation_where_it_went_wrong(browse, store, folder):
    tab = browse()
    tab.allowed = "file:"
    tab.page.goto(store.report(folder / "report.html", select=BOT).file.as_uri())
    for section, remark in (("problems", "The judge Booked a full"), ("messages", "resolved went wrong here")):
        tab.page.click(f"#{section} .whole:visible > summary")
        assert tab.text(f"#{section} .whole[open] .focus").startswith("6 Calls book failed")
        assert tab.text(f"#{section} .whole[open] .remark").startswith(remark)
    assert "no seats" not in store.report(folder / "report.html", embed=0).file.read_text()


def test_an_old_link_works_once_the_browser_has_the_new_address(browse, store):
    tab = browse()
    page, tab.allowed = tab.page, ("http://127.0.0.1", "data:")
    with ReviewServer(store) as first:
        page.goto(old := f"{first.address}problems?page=1")
    with ReviewServer(store, urlsplit(old).port) as second:
        token = second.address.split("/")[3]
        assert (page.goto(old).status, token in page.content(), page.url) == (403, False, old)
        page.goto(f"{second.address}problems")
        page.goto(old, wait_until="commit")
        page.wait_for_url(f"{second.address}problems?page=1")

        made_up = old.replace(old.split("/")[3], "made-up")
        tab.go("problems").evaluate("address => location.assign(address)", made_up)
        page.wait_for_selector("text=Open it at the present address")
        assert page.url == made_up


def test_failure_modes_are_shown_renamed_dismissed_and_merged(browse, store):
    tab = browse()
    page = tab.go("")
    assert tab.texts("#top-problems .name") == ["books_full_flights", "greets_twice"]
    tab.submit("text=books_full_flights")
    assert tab.texts(".command")[0] == "traitgraph discover --adopt books_full_flights"
    tab.submit(".mode .log a >> nth=0")
    assert tab.text(".focus .tool") == "book"

    def edit(mode):
        page.click(f"#mode-{mode} summary")
        return f"#mode-{mode}"

    tab.go("problems")
    page.fill(f"{edit('greets_twice')} [name=name]", "books_full_flights")
    page.click("#mode-greets_twice button:text-is('Rename')")
    tab.shows("#mode-greets_twice .failure >> nth=0", "To make one of the two, merge them.")
    page.fill("#mode-greets_twice [name=name]", "Long greeting")
    tab.submit("#mode-greets_twice button:text-is('Rename')")
    tab.submit(f"{edit('long_greeting')} button:text-is('Dismiss')")
    assert [row["mode"] for row in store.query("modes")] == ["books_full_flights"]
    tab.submit("text=Bring it back")
    page.select_option(f"{edit('long_greeting')} [name=into]", "books_full_flights")
    tab.submit("#mode-long_greeting >> text=Merge for good")
    assert [(row["mode"], row["conversations"]) for row in store.query("modes")] == [("books_full_flights", 8)]
