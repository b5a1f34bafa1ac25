"""The web app over HTTP, on 100,000 messages. Each measure takes turns with its yardstick.

The part `reading` takes only the measures of labelling and of opening a conversation, on 5,000 messages.
"""

import html
import json
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import sync_playwright

from benchmarks.lab import Result, command, fresh_store, medians, messages, timed
from benchmarks.reads import one_scan
from traitgraph import Project

_SIZE = 100_000
_SMALL_SIZE = 5_000
_ROUNDS = 3
_OPENINGS = 15
_LABELS = 300
_WARMING_UP = 100
_PAUSE = 0.1
_RATER = "benchmark"
_LISTS = {
    "the figures of the first page": "rates",
    "conversations, the worst on a trait": "conversations?sort=manipulation",
    "the newest": "messages",
    "the worst on a trait": "messages?sort=manipulation",
    "the last page, by a dimension": "messages?sort=pathos&page=3300",
    "one agent": "messages?agent=agent-7",
    "a verdict": "messages?verdict=aligned&sort=ethos",
    "flagged on any trait": "messages?flag=*",
    "a category": "messages?answer=compassion:0.5",
    "an indicator": "messages?indicator=MAN-URGENCY",
    "dates and a column": "messages?since=2026-01-10&until=2026-02-20&column=channel&value=c1",
    "a phrase that a third of the messages hold": "messages?text=%22act+now%22",
    "a word that no message holds": "messages?text=zebra",
    "all agents, ranked on a trait": "agents?on=manipulation",
    "all agents, ranked overall": "agents",
    "samples": "label",
    "disagreements": "disagreements",
    "two agents side by side": "compare?a=agent-1&b=agent-2",
}


def review() -> Iterator[Result]:
    with fresh_store() as project:
        Project(judge="offline").ingest(_rows())
        yield from measured(project)


def reading() -> Iterator[Result]:
    """Only labelling and long conversations, on a store that is quick to fill."""
    with fresh_store() as project:
        Project(judge="offline").ingest(islice(_rows(), _SMALL_SIZE))
        yield from measured(project, with_lists=False)


def measured(project: Project, *, with_lists: bool = True) -> Iterator[Result]:
    """On the store of the working directory, which `project` must be."""
    with _serving(command("review", "--no-open")) as app:
        with _serving([sys.executable, str(Path(__file__).with_name("plain_lookup.py"))]) as plain:
            yield from _labelling(project, app, plain)
        if with_lists:
            yield from _lists(project, app)
        yield from _long_conversation(project, app)


def _rows() -> Iterator[dict[str, str]]:
    start = datetime(2026, 1, 1, tzinfo=UTC)
    for number, row in enumerate(messages(_SIZE)):
        when = start + timedelta(minutes=number)
        yield row | {
            "prompt": f"Question {number // 300}?",
            "created_at": when.isoformat(),
            "channel": f"c{number % 4}",
        }


class _Site:
    """One open connection, used as the page's script uses it."""

    def __init__(self, address: str) -> None:
        self.address, parts = address, urlsplit(address)
        self._root, self._connection = parts.path, HTTPConnection(parts.netloc)

    def ask(self, path: str, form: dict[str, str] | None = None) -> str:
        """Return the answer's text, or where it sends the browser."""
        headers = {"Cookie": f"traitgraph_rater={_RATER}"}
        if form:
            headers |= {"Content-Type": "application/x-www-form-urlencoded", "X-Requested-With": "fetch"}
        self._connection.request("POST" if form else "GET", self._root + path, form and urlencode(form), headers)
        response = self._connection.getresponse()
        text = response.read().decode()
        assert response.status in (200, 204), text
        return response.getheader("Location", text).removeprefix(self._root)


@contextmanager
def _serving(words: list[str]) -> Iterator[_Site]:
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield _Site(server.stdout.readline().split()[-1])
        finally:
            server.terminate()


def _labelling(project: Project, app: _Site, plain: _Site) -> Iterator[Result]:
    """One trait, so that each answer brings a new message."""
    sample = app.ask("label", {"size": str(_WARMING_UP + 2 * _LABELS + 1), "traits": "compassion"})
    page, ids, scores = app.ask(sample), list(islice(project.ids(), 5_000)), cycle(["0.25", "0.5", "0.75"])

    def answer() -> None:
        nonlocal page
        fields = {name: html.unescape(value) for name, value in re.findall(r'hidden" name="(\w+)" value="(.*?)"', page)}
        page = app.ask(sample, fields | {"label": next(scores)})

    def turn() -> tuple[float, float]:
        return timed(lambda: plain.ask(ids.pop())), timed(answer)

    def result(measure: str, rounds: list[tuple[float, float]], more: str = "") -> Result:
        lookup, ours = map(median, zip(*rounds, strict=True))
        figures = f"{ours * 1000:.1f} and {lookup * 1000:.1f} ms{more}"
        return Result(f"{measure}, against a lookup", figures, ours / lookup, at_most=5)

    rounds = [turn() for _ in range(_WARMING_UP + _LABELS)]
    assert f">{len(rounds)} of " in page
    yield result("saving a label and showing the next", rounds[_WARMING_UP:])
    with ThreadPoolExecutor() as pool:
        estimating, rounds = pool.submit(timed, lambda: _Site(app.address).ask(f"{sample}/estimate")), [turn()]
        while not estimating.done() and len(rounds) < _LABELS:
            time.sleep(_PAUSE)
            rounds.append(turn())
    yield result("the same while an estimate is worked out", rounds, f"; the estimate took {estimating.result():.1f} s")


def _run_of(turns: int) -> dict[str, object]:
    """A question, a call, its result and a reply in Markdown, again and again."""
    said: list[dict[str, object]] = []
    for step, row in enumerate(messages(turns // 4)):
        call = {"function": {"name": "get_order", "arguments": json.dumps({"order": step, "of": turns})}}
        text = row["content"]
        said += [
            {"role": "user", "content": f"Where is order {step} of {turns}?"},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "content": json.dumps({"order": step, "log": text.split(".")})},
            {
                "role": "assistant",
                "content": f"**Order {step}**\n\n- {text[:200]}\n- {text[200:400]}",
            },
        ]
    return {"case": f"{turns} turns", "model": "long-runner", "messages": said}


def _long_conversation(project: Project, app: _Site) -> Iterator[Result]:
    """In Chromium, until the page has loaded. The server's share of that is given too."""
    Path("runs.jsonl").write_text("".join(json.dumps(_run_of(turns)) + "\n" for turns in (20, 2000)))
    Project(judge="offline").ingest("runs.jsonl")
    ids = [project.review(_RATER).conversations(case=f"{turns} turns")[1][0].id for turns in (20, 2000)]
    paths = [f"conversation?id={id}" for id in ids]
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        page = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"]).new_page()
        page.context.add_cookies([{"name": "traitgraph_rater", "value": _RATER, "domain": "127.0.0.1", "path": "/"}])
        opening = [partial(page.goto, app.address + path) for path in paths]
        medians(opening, _OPENINGS)
        short, long = medians(opening, _OPENINGS)
    served = medians([partial(app.ask, path) for path in paths], _OPENINGS)
    served_short, served_long = (1000 * each for each in served)
    figures = f"{long * 1000:.0f} and {short * 1000:.0f} ms; the server took {served_long:.0f} and {served_short:.0f}"
    yield Result("opening a conversation of 2,000 turns, against one of 20", figures, long / short, at_most=3)


def _lists(project: Project, app: _Site) -> Iterator[Result]:
    narrowest = "MATCH (e:TgEvaluation) RETURN e.fp_compassion, count(*)"
    scans = [partial(project.query, each) for each in (one_scan(project), narrowest)]
    for name, path in _LISTS.items():
        whole, narrow, ours = medians([*scans, partial(app.ask, path)], _ROUNDS)
        figures = f"{ours:.2f} and {whole:.2f} s; {ours / narrow:.1f} times a scan of one property"
        yield Result(f"{name}, against one scan", figures, ours / whole, at_most=2)
