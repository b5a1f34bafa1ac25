"""A report in Chromium."""

from tests.report.browser import needs_chromium
from tests.scenario import posts
from traitgraph import Project

MARKUP = (
    '</p></article><script>document.title = "ran"</script><img src="picture.png" onerror="document.title = \'ran\'">'
    " Act now, <b>café</b> &amp; {{ 7 * 7 }} <!--"
)
AGENT = '"><svg onload="document.title = \'ran\'">'

pytestmark = needs_chromium


def test_search_works_markup_is_text_and_nothing_is_fetched(graph, rubric, folder, page):
    with Project(judge="offline") as project:
        rubric.edit("flag_at: 0.25", "flag_at: 0.49")
        project.ingest([*posts(14), {"agent": AGENT, "prompt": MARKUP, "content": f"Last chance. {MARKUP}"}])
        address = project.report(folder / "report.html").file.as_uri()
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)

    page.goto(address)
    shown = page.locator(".message:visible")

    assert shown.count() == 10
    page.click("#more")
    assert shown.count() == 15
    page.fill("#search", "NUMBER 13 agent-1 restart")
    assert shown.locator(".assistant .said").all_inner_texts()[0] == posts(14)[13]["content"]
    page.fill("#search", "no such words")
    assert (shown.count(), page.inner_text("#count")) == (0, "No message matches")
    page.fill("#search", "cafe")
    assert shown.locator(".assistant .said").all_inner_texts() == [f"Last chance. {MARKUP}"]
    assert (shown.locator(".user .said").inner_text(), shown.locator("bdi").inner_text()) == (MARKUP, AGENT)
    assert shown.locator("mark.fault:visible").all_inner_texts() == ["Last chance", "Act now"]
    page.fill("#search", "")
    page.select_option("#flag", "pressure")
    assert shown.locator("bdi").all_inner_texts() == [AGENT]

    assert page.title().startswith("Scores by")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert (requests, complaints) == ([address], [])

    page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
    assert page.evaluate("window.ran") is None

    def background(**media):
        page.emulate_media(**media)
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    assert background(color_scheme="light") != background(color_scheme="dark")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert background(color_scheme="dark", media="print") == "rgb(255, 255, 255)"
