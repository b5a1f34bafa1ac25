"""Neo4j Browser in Chromium, with every request to another host caught before it leaves."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.report.browser import CHROMIUM

# A second fence, for what Playwright cannot intercept: no name resolves, and no proxy is asked.
_FENCED = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
_PATIENCE_MS = 90_000


def hosts_reached_by_browser(url, password):
    """Sign in, count the store's 40 messages and ask for a guide. Return the other hosts that the page tried."""
    if CHROMIUM is None:
        pytest.skip("Chromium is not on PATH")
    hosts = set()

    def is_outside(address):
        return urlsplit(address).hostname not in ("127.0.0.1", None)

    def abort(route):
        hosts.add(urlsplit(route.request.url).hostname)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", *_FENCED])
        context = browser.new_context(service_workers="block")
        context.set_default_timeout(_PATIENCE_MS)
        context.route(is_outside, abort)
        context.route_web_socket(is_outside, lambda socket: hosts.add(urlsplit(socket.url).hostname))
        page = context.new_page()
        page.goto(url)
        page.get_by_test_id("username").fill("neo4j")
        page.get_by_test_id("password").fill(password)
        page.get_by_test_id("connect").click()
        expect(page.get_by_text("You are connected")).to_be_visible(timeout=_PATIENCE_MS)
        for command in (":play a-guide-from-the-web", "MATCH (e:Evaluation) RETURN 'found ' + count(e) AS answer"):
            page.locator("#monaco-main-editor").click()
            page.keyboard.insert_text(command)
            page.get_by_test_id("editor-Run").click()
        expect(page.get_by_text("found 0")).to_be_visible(timeout=_PATIENCE_MS)
        browser.close()
    return hosts
