"""One store, one app and one Chromium for each file of tests. What a test labels or corrects is taken back after it."""

from functools import cache

import pytest
from playwright.sync_api import sync_playwright

from tests import scenario
from tests.questions import write_lines
from tests.report.browser import CHROMIUM
from tests.review import shop
from tests.review.tabs import Tab
from traitgraph import Project
from traitgraph_cli.review.server import ReviewServer


@pytest.fixture(scope="module")
def _filled(request, server, _connection, tmp_path_factory):
    """The shop's store, unless the file of tests has a fixture `own_store` that fills one."""
    folder = tmp_path_factory.mktemp("shop")
    rubric = scenario.RubricFile(folder)
    rubric.write(shop.RUBRIC)
    scenario.empty(lambda cypher: list(_connection.query(cypher, {}, write=True)))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name in ("uri", "password", "database"):
            patch.setenv(f"NEO4J_{name.upper()}", getattr(server, name))
        if hasattr(request.module, "own_store"):
            request.getfixturevalue("own_store")(rubric, patch)
        with Project(judge=shop.Scripted()) as project:
            if not hasattr(request.module, "own_store"):
                project.ingest([*shop.rows(), shop.hostile_row(), write_lines("chat.jsonl", [shop.conversation()])])
            with ReviewServer(project) as app:
                yield project, app, rubric


@pytest.fixture
def store(_filled, _connection):
    """The project that the app serves."""
    project, _, rubric = _filled
    before = rubric.path.read_text()
    yield project
    rubric.write(before)
    for run in project.runs():
        if run.command == "correct" and not run.undone_by:
            project.undo(run.id)
    made = "(n:TgJudgment AND n.purpose IN ['label', 'turn_note']) OR (n:TgNote AND n.by IS NOT NULL)"
    made += " OR n:TgRater OR n.command = 'sample'"
    list(_connection.query(f"MATCH (n) WHERE {made} DETACH DELETE n", {}, write=True))


@pytest.fixture
def app(_filled, store):
    return _filled[1]


@pytest.fixture
def wording(_filled, store):
    """The served project's rubric file."""
    return _filled[2]


@pytest.fixture(scope="module")
def _tabs(_filled):
    """By number, each with its own cookies. They are used again and again, as opening one takes as long as a test."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])
        yield cache(lambda number: Tab(browser.new_context().new_page(), _filled[1].address))
        browser.close()


@pytest.fixture
def browse(_tabs, app):
    """Gives a rater a tab. Afterwards, no script may have failed, and no other host been asked."""
    tabs = []

    def open_as(rater="ana", width=1000):
        tabs.append(_tabs(len(tabs)))
        tabs[-1].hand_to(rater, width)
        return tabs[-1]

    yield open_as
    for tab in tabs:
        tab.page.goto("about:blank")
    assert [each for tab in tabs for each in tab.troubles] == []
