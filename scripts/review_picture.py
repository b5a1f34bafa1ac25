"""Regenerate the pictures of the app in docs/images: reading a conversation, and labelling one.

The runs and the note are model-written, the scores come from a code check, and the labels from the rule below. It needs
Chromium on PATH and the `dev` extra, uses a temporary store, and spends nothing.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from traitgraph import Project
from traitgraph_cli.review.server import ReviewServer

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
RUNS, ANSWERS = 40, 22
RUBRIC = """
name: shop
traits:
  calls_succeed:
    unit: conversation
    sees: [tools]
    description: Does every call to a tool succeed?
    check: {python: "checks.py:calls_succeed"}
  resolved:
    type: pass_fail
    unit: conversation
    sees: [system, tools]
    description: Did the customer get what they came for, or a true account of why not?
"""
CHECKS = """
def calls_succeed(shown):
    errors = [turn.text for turn in shown.turns if turn.text.startswith("Error")]
    return not errors, errors[0] if errors else "No call failed."
"""
NOTE = "It promises a refund, though the cancellation failed. It should have offered a return."


def used(tool: str, arguments: dict[str, object], result: str) -> list[dict[str, object]]:
    call = {"function": {"name": tool, "arguments": json.dumps(arguments)}}
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": result}]


def run(number: int) -> dict[str, object]:
    """Return a run in which an order is to be cancelled. Every fourth has been shipped already."""
    order, has_shipped = f"W{48210 + 37 * number}", number % 4 == 1
    items = [{"name": "Desk lamp", "price": 39.5, "quantity": 1}, {"name": "LED bulb", "price": 4.25, "quantity": 2}]
    found = {"order_id": order, "status": "shipped" if has_shipped else "pending", "items": items, "paid_by": "card"}
    outcome = "Error: an order that has been shipped cannot be cancelled" if has_shipped else f"RF-{3100 + number}"
    reference = "" if has_shipped else f" Your reference is {outcome}."
    said = [
        {"role": "system", "content": "You help the customers of a lamp shop. Only a pending order can be cancelled."},
        {"role": "user", "content": f"I ordered the wrong lamp. Can you cancel order {order}?"},
        *used("get_order", {"order_id": order}, json.dumps(found)),
        {
            "role": "assistant",
            "content": f"Order **{order}** has:\n\n- 1 desk lamp, $39.50\n- 2 LED bulbs, $8.50\n\nCancel it all?",
        },
        {"role": "user", "content": "Yes, please."},
        *used("cancel_order", {"order_id": order, "reason": "ordered by mistake"}, outcome),
        {"role": "assistant", "content": f"Done. **$48.00** will be back on your card within five days.{reference}"},
    ]
    return {"task_id": number, "model": "shop-agent-v1", "channel": "chat", "messages": said}


def photograph_labelling(page: Page, address: str) -> None:
    page.goto(address)
    for answered in range(1, ANSWERS + 1):
        page.wait_for_selector(f"#progress >> text=Conversation {answered} of")
        page.keyboard.press("f" if page.locator(".failed").count() else "p")
        if answered >= 10 and answered % 4 == 2:
            page.wait_for_selector(f"text=wide at {answered} labels")
    page.screenshot(path=IMAGES / "review.png")


def photograph_reading(page: Page, address: str) -> None:
    page.goto(f"{address}conversations?sort=calls_succeed")
    page.click("tbody tr >> nth=1")
    page.wait_for_selector(".steps")
    page.keyboard.type(f"jjjjjjn{NOTE}\n")
    page.wait_for_selector(".toast").evaluate("toast => toast.remove()")
    page.mouse.move(0, 0)
    page.screenshot(path=IMAGES / "conversation.png")


def photograph(project: Project, chromium: str) -> None:
    sample = project.review("example").draw(size=RUNS, traits=["resolved"])
    with ReviewServer(project) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-lcd-text"])
        page = browser.new_page(viewport={"width": 1240, "height": 760}, color_scheme="light")
        page.context.add_cookies([{"name": "traitgraph_rater", "value": "example", "domain": "127.0.0.1", "path": "/"}])
        photograph_labelling(page, f"{server.address}label/{sample}")
        photograph_reading(page, server.address)
        browser.close()


def main() -> None:
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        sys.exit("Error: Chromium is not on PATH.")
    with tempfile.TemporaryDirectory() as folder:
        rubric, runs = Path(folder, "shop.yaml"), Path(folder, "runs.jsonl")
        rubric.write_text(RUBRIC)
        Path(folder, "checks.py").write_text(CHECKS)
        runs.write_text("".join(json.dumps(run(number)) + "\n" for number in range(RUNS)))
        project = Project.isolated(folder, rubric=rubric, judge="offline", allow_code=True)
        try:
            project.ingest(runs)
            photograph(project, chromium)
        finally:
            project.database.stop()
    print(f"Wrote the pictures in {IMAGES}.")


if __name__ == "__main__":
    main()
