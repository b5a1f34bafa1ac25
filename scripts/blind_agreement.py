"""Measure what context does for agreement with people, on a language model that is not reached through the API.

    python scripts/blind_agreement.py FOLDER MRBENCH.csv

The first run writes the exact requests for 60 rows into FOLDER/alone and FOLDER/in_context. A separate model answers
each folder, every NAME.txt in NAME.json. The next run stores the answers and compares them with the file's labels.

In the run that the manual reports, one model that had seen no labels answered all in one context: without and then with
`sees: [history, reference]`. All 120 answers parsed.
"""

import csv
import random
import sys
from math import nan
from pathlib import Path

from blind_check import Relay

from traitgraph import Calibration, Project

TRAITS = ("mistake_identification", "mistake_location", "providing_guidance", "revealing_of_the_answer")
LABELS = {trait: f"human_{trait}" for trait in TRAITS}
SEES = {"alone": "", "in_context": "sees: [history, reference]\n"}


def sample(path: str) -> list[dict[str, str]]:
    """Return 60 rows that have a reference, each from another dialogue, so that no reply is seen beside a rival."""
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["reference"].strip()]
    random.Random(0).shuffle(rows)
    return list({row["prompt_id"]: row for row in rows}.values())[:60]


def report(calibration: Calibration) -> None:
    for trait, each in calibration.traits.items():
        low, high = each.intervals["kappa"] or (nan, nan)
        kappa = nan if each.kappa is None else each.kappa
        print(f"  {trait}: {1 - each.mean_error:.0%} of {each.n} alike, kappa {kappa:.2f} ({low:.2f} to {high:.2f})")


def main(folder: str, path: str) -> None:
    rows = sample(path)
    for name, sees in SEES.items():
        requests, work = Path(folder, name), Path(folder, "projects", name)
        for each in (requests, work):
            each.mkdir(parents=True, exist_ok=True)
        rubric, table = work / "tutoring.yaml", work / "rows.csv"
        rubric.write_text(sees + Path(__file__).with_name("tutoring.yaml").read_text(encoding="utf-8"), "utf-8")
        with table.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        project = Project.isolated(work, rubric=rubric, judge=Relay(requests), concurrency=1)
        try:
            outcome = project.ingest(table, mapping={"history": "history"})
            print(f"{name}: {outcome.failed} of {len(rows)} requests have no usable answer.")
            if not outcome.failed:
                report(project.calibrate(table, mapping=LABELS))
        finally:
            project.database.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
