from datetime import UTC, datetime

import pytest

from tests.readers.outcome import read_all
from tests.readers.samples import workbook
from traitgraph.errors import InputError
from traitgraph.readers.values import limits


def test_a_workbook_gives_the_same_message_as_its_csv(write):
    grid = [["Report"], [], [None, "id", "date", "reply", "n"], [None, 12, datetime(2024, 3, 5, 9, 30), 35, 2]]

    message = read_all(write("a.xlsx", workbook(Data=grid))).only

    assert message.id == read_all(write("a.csv", "id,reply\n12,35\n")).only.id
    assert (message.created_at, message.meta) == (datetime(2024, 3, 5, 9, 30, tzinfo=UTC), {"n": 2, "sheet": "Data"})


def test_numbers_stored_as_text_may_have_decimal_commas(write):
    assert read_all(write("a.xlsx", workbook(Data=[["reply", "cost"], ["A", "0,25"]]))).only.meta["cost"] == 0.25


def test_every_sheet_of_messages_is_read_and_notes_are_not(write):
    content = workbook(
        Notes=[["Comment"], ["Draft"]], May=[["id", "text"], [1, "A"], [2]], June=[["id", "text"], [1, "B"]]
    )

    outcome = read_all(write("a.xlsx", content))

    assert outcome.contents == ["A", "B"]
    assert 'is empty or holds nothing but thinking (sheet "May", row 3)' in outcome.notices
    assert '"Notes"' in outcome.notices


def test_a_workbook_with_no_known_column_lists_its_columns(write):
    with pytest.raises(InputError, match='"kind", "blurb"'):
        read_all(write("a.xlsx", workbook(Data=[["kind", "blurb"], [1, 2]])))


def test_a_stray_cell_in_a_far_corner_is_refused_before_the_sheet_is_loaded(write, monkeypatch):
    monkeypatch.setattr(limits, "SHEET_CELLS", 100)

    with pytest.raises(InputError, match=r"AB5.*limit of 100 cells"):
        read_all(write("a.xlsx", workbook(Data=[["text"], ["A"], [], [], {"AB": "stray"}])))
