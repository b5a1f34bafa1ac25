import pytest

from tests.readers.outcome import read_all
from traitgraph.readers.tables.export import write_export
from traitgraph.readers.values.numerals import answer
from traitgraph.readers.values.reading import BadRecord
from traitgraph.rubric.scales import NOT_APPLICABLE, PASS_FAIL, Scale

FAULTS = Scale(type="choice", choices=("none", "late", "2", "-"))
STARS = Scale(min=1, max=5, step=1)


@pytest.mark.parametrize(
    ("scale", "cells", "expected"),
    [
        (PASS_FAIL, ["pass", "Yes", "TRUE", True, 1, "1.0"], 1),
        (PASS_FAIL, ["fail", "no", "false", False, 0, "0"], 0),
        (PASS_FAIL, ["", None, "None", "N/A", float("nan")], None),
        (FAULTS, ["none", " None "], "none"),
        (FAULTS, ["2", 2, 2.0], "2"),
        (FAULTS, ["", "NULL", float("nan")], None),
        (STARS, ["not_applicable", "Not applicable"], NOT_APPLICABLE),
    ],
)
def test_a_cell_gives_its_answer(scale, cells, expected):
    assert [answer(cell, scale) for cell in cells] == [expected] * len(cells)


@pytest.mark.parametrize(("scale", "cell"), [(PASS_FAIL, "0.37"), (FAULTS, "early"), (STARS, "yes"), (STARS, "6")])
def test_any_other_cell_is_refused_with_its_scale(scale, cell):
    with pytest.raises(BadRecord, match=f'"{cell}" is not .*{scale}'):
        answer(cell, scale, between_steps=True)


def test_only_a_label_may_fall_between_steps():
    assert answer("2,5", STARS, between_steps=True) == 2.5
    with pytest.raises(BadRecord):
        answer("2,5", STARS)


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_every_answer_survives_an_export(tmp_path, format):
    answers = [*FAULTS.choices, NOT_APPLICABLE, None]
    rows = [{"traitgraph_id": f"m{at}", "content": "Hi.", "trait_fault": each} for at, each in enumerate(answers)]
    write_export(tmp_path / f"a.{format}", format, list(rows[0]), rows)

    messages = read_all(tmp_path / f"a.{format}", scales={"fault": FAULTS}).messages

    assert [message.scores.get("fault") for message in messages] == answers
