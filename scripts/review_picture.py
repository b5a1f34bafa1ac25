"""Regenerate docs/images/review.png: labelling the demo's model-written messages, scored by the offline screen.

The labels come from the rule below, and are nobody's opinion. It needs Chromium on PATH and the `dev` extra, uses a
temporary store, and spends nothing.
"""

import shutil
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

from playwright.sync_api import sync_playwright

from traitgraph import Project
from traitgraph_cli.review.server import ReviewServer

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "images" / "review.png"
ANSWERS = 26


def key_for(message: str) -> str:
    """Return the key of a higher score for a message that speaks to its reader more often."""
    return str(min(5, 2 + message.lower().count("you")))


def photograph(address: str, chromium: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-lcd-text"])
        page = browser.new_page(viewport={"width": 1240, "height": 900}, color_scheme="light")
        page.goto(address)
        page.fill("[name=name]", "example")
        page.click("text=Continue")
        for answered in range(1, ANSWERS + 1):
            page.wait_for_selector(f"#progress >> text=Message {answered} of")
            page.keyboard.press(key_for(page.inner_text("#message .said")))
            if answered >= 10 and answered % 4 == 2:
                page.wait_for_selector(f"text=wide at {answered} labels")
        page.screenshot(path=PICTURE)
        browser.close()


def main() -> None:
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        sys.exit("Error: Chromium is not on PATH.")
    with tempfile.TemporaryDirectory() as folder:
        project = Project.isolated(folder, rubric="character", judge="offline")
        try:
            project.ingest(str(files("traitgraph_cli") / "demo_messages.csv"))
            sample = project.review("example").draw(size=40, traits=["compassion"])
            with ReviewServer(project) as server:
                photograph(f"{server.address}label/{sample}", chromium)
        finally:
            project.database.stop()
    print(f"Wrote {PICTURE}.")


if __name__ == "__main__":
    main()
