"""A rubric of each type of answer, model-written rows with scores for it, and a rater who fills in sheets."""

import csv
from pathlib import Path

from tests.questions import only
from tests.scenario import write_csv

THREE_TYPES = only(
    "ok: {type: pass_fail, description: Is it right?}",
    "warmth: {polarity: positive, description: How warm is it?}",
    "fault: {type: choice, description: What went wrong?, choices: {none: Nothing., item: Wrong item., rude: Rude.}}",
    "timing: {type: pass_fail, applies_if: It promises a refund., description: Does it say when?}",
)


def scored_rows(count, agent="v1", start=0, **columns):
    """Each column is a value, or a function of the row's number."""
    return [
        {"id": f"q{number}", "agent": agent, "prompt": f"Question {number}?", "content": f"Reply {number}."}
        | {name: each(number) if callable(each) else each for name, each in columns.items()}
        for number in range(start, start + count)
    ]


def ingest(cli, *rows):
    return cli("ingest", write_csv("rows.csv", [row for some in rows for row in some]), "--judge", "none")


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fill(sheet, *, first=None, **labels):
    """Label a sheet's first rows, each by a function of the number in its message."""
    rows = read_csv(sheet)
    for row in rows[:first]:
        number = int(row["content"].split()[1].rstrip(".,"))
        row.update({name: each(number) for name, each in labels.items()})
    return write_csv(sheet, rows)
