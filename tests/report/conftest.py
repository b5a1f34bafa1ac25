"""A page in Chromium."""

import pytest
from playwright.sync_api import sync_playwright

from tests.report.browser import CHROMIUM


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])
        yield browser.new_page()
        browser.close()
