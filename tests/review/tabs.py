"""A rater's tab, and the few things that every test does in it."""

from urllib.parse import quote

from playwright.sync_api import expect


class Tab:
    def __init__(self, page, address):
        self.address, self.page, self.troubles = address, page, []
        self.page.set_default_timeout(20_000)
        self.page.on("pageerror", lambda error: self.troubles.append(error))
        self.page.on("console", lambda said: "Content Security Policy" in said.text and self.troubles.append(said.text))
        self.page.on("request", lambda asked: asked.url.startswith(self.allowed) or self.troubles.append(asked.url))
        self.page.on("dialog", lambda dialog: dialog.accept())

    def hand_to(self, rater, width):
        self.troubles.clear()
        self.allowed = self.address
        self.page.set_viewport_size({"width": width, "height": 700})
        context = self.page.context
        context.set_offline(False)
        context.clear_cookies()
        if rater:
            context.add_cookies(
                [{"name": "traitgraph_rater", "value": quote(rater), "domain": "127.0.0.1", "path": "/"}]
            )

    def go(self, path):
        self.page.goto(self.address + path)
        return self.page

    def texts(self, selector):
        return [" ".join(each.split()) for each in self.page.locator(selector).all_inner_texts()]

    def text(self, selector):
        return " ".join(self.page.inner_text(selector).split())

    def shows(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text, timeout=20_000, use_inner_text=True)

    def press(self, *keys):
        """Press keys that each ask the server for a step, and wait for it to be shown."""
        for key in keys:
            with self.page.expect_response(lambda answer: "/estimate" not in answer.url):
                self.page.keyboard.press(key)
            self.page.wait_for_function("() => document.getElementById('step').ariaBusy !== 'true'")

    def submit(self, selector):
        with self.page.expect_event("load"):
            self.page.click(selector)

    def leave_by(self, key):
        with self.page.expect_event("load"):
            self.page.keyboard.press(key)
