"""The tutorial is followed from top to bottom, with the fake API as the judge and a script as the rater."""

import re
import shutil
from pathlib import Path

from tests.labelling import read_csv
from tests.release.test_docs import PAGES, ROOT, blocks, typed
from tests.scenario import empty, write_csv


def edit_the_rubric(block):
    rubric = Path("support.yaml")
    before = rubric.read_text()
    is_rewording = block.lstrip().startswith("description:")
    rubric.write_text(re.sub(r" *description: .*\n", block, before) if is_rewording else before + block)
    assert rubric.read_text() != before


def test_the_tutorial_works_as_written(cli, graph, claude, folder):
    (example,) = re.findall(r"^cp -r (\S+)", PAGES["tutorial.md"].read_text(), re.MULTILINE)
    shutil.copytree(ROOT / example, folder, dirs_exist_ok=True)
    printed, everything = "", ""
    for kind, block in blocks("tutorial.md"):
        if kind == "yaml":
            edit_the_rubric(block)
        elif kind == "text":
            assert set(block.splitlines()) - {"..."} - set(printed.splitlines()) == set(), printed
        elif kind == "bash":
            if "calibrate" in block:
                rows = read_csv("labels.csv")
                write_csv(
                    "labels.csv", [row | {"grounded": "pass" if at % 5 else "fail"} for at, row in enumerate(rows)]
                )
            if "--keep-fingerprints" in block:
                empty(graph)
            codes = [int("# exits with 1" in line) for line in block.splitlines()]
            printed = "".join(
                cli(*words[1:], code=code).stdout for words, code in zip(typed(block), codes, strict=True)
            )
            everything += printed

    assert re.search(r"^grounded +24 +20 +[\d.]+% +[\d.]+% +[\d.]+% to ", everything, re.MULTILINE)
    assert "worse on gives_order_number" in Path("summary.md").read_text()
    assert 80 <= len(claude.requests) <= 120
