"""Regenerate docs/images/report.png: the report on the demo's messages, scored by the offline screen.

It needs Chromium on PATH and the `dev` extra, uses a temporary store, and spends nothing.
"""

import shutil
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

from playwright.sync_api import sync_playwright

from traitgraph import Project

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "images" / "report.png"
WIDTH = 1240


def write_report(folder: Path) -> Path:
    project = Project.isolated(folder, rubric="character", judge="offline")
    try:
        project.ingest(str(files("traitgraph_cli") / "demo_messages.csv"))
        return project.report(folder / "report.html").file
    finally:
        project.database.stop()


def photograph(report: Path, chromium: str) -> None:
    with sync_playwright() as playwright:
        # Coloured fringes on the text would make the file much larger.
        flags = ["--disable-gpu", "--disable-quic", "--disable-lcd-text"]
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        page = browser.new_page(viewport={"width": WIDTH, "height": 900}, color_scheme="light")
        page.goto(report.as_uri())
        height = page.evaluate("document.getElementById('agents').getBoundingClientRect().bottom") + 24
        page.screenshot(path=PICTURE, full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
        browser.close()


def main() -> None:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        sys.exit("Error: Chromium is not on PATH.")
    with tempfile.TemporaryDirectory() as folder:
        photograph(write_report(Path(folder)), chromium)
    print(f"Wrote {PICTURE} ({PICTURE.stat().st_size // 1000} kB).")


if __name__ == "__main__":
    main()
