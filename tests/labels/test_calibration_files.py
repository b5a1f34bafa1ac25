import openpyxl
import pytest

from tests.scenario import RUBRIC
from traitgraph import InputError
from traitgraph.labels.files import read_labels
from traitgraph.rubric.loading import parse_rubric

SUPPORT = parse_rubric({"support.yaml": RUBRIC}, "")
LONG = "20260301120000123456"
LABELS = [(LONG, {"honesty": 1, "compassion": 0.5}), ("007", {"compassion": 0})]


def read(tmp_path, text, *, encoding="utf-8", **mapping):
    (tmp_path / "labels").write_bytes(text.encode(encoding))
    return read_labels(tmp_path / "labels", SUPPORT, mapping, None)


def rows(file):
    return [(row.id, row.labels) for row in file.rows]


@pytest.mark.parametrize(
    "text",
    [
        f"id,compassion,honesty\n{LONG},0.5,1\n007,0,\n",
        f",Message ID,TRAIT_COMPASSION,Honesty (0-1),note\r\n0,{LONG},.5,1.0,fine\r\n1,007,0,NA,\r\n2,m9,,,\r\n",
        f"sep=;\nAlice's labels\n\nsource_id;compassion;honesty\n{LONG};0,5;1\n;;\n007;0;\n",
        f"honesty\tcompassion\tconversation_id\n1\t0.5\t{LONG}\n\t0\t007\n",
        f'// Alice\n{{"id": {LONG}, "compassion": 0.5, "honesty": "1"}}\n{{"id": "007", "compassion": 0}}\n',
        f'[{{"id": "{LONG}", "compassion": 0.5, "honesty": 1}},\n{{"id": "007", "compassion": 0, "honesty": null}}]',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_tables_as_people_save_them_give_the_same_labels(tmp_path, text, encoding):
    file = read(tmp_path, text, encoding=encoding)
    assert (rows(file), file.rejections) == (LABELS, [])


def test_a_workbook_is_read_and_an_id_that_it_rounded_is_named(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Labels"], ["id", "compassion", "honesty"], [LONG, 0.5, 1], ["007", 0], [float(LONG), 1, 1]):
        book.active.append(row)
    book.save(tmp_path / "labels.xlsx")

    file = read_labels(tmp_path / "labels.xlsx", SUPPORT, {}, None)

    assert rows(file) == LABELS
    assert [(each.where[-5:], "lost digits" in each.cause) for each in file.rejections] == [("row 5", True)]


def test_a_map_names_the_id_and_settles_a_doubt(tmp_path):
    text = "ticket,warmth,honesty,trait_honesty\nt1,0.5,1,0\n"
    assert rows(read(tmp_path, text, id="Ticket", compassion="warmth", honesty="honesty")) == [("t1", LABELS[0][1])]


def test_a_misspelt_trait_is_pointed_out(tmp_path):
    (notice,) = read(tmp_path, "id,honesty,compasion,note\nm1,1,1,x\n").notices
    assert 'Did you mean "compassion"' in notice


@pytest.mark.parametrize(
    ("text", "mapping", "words"),
    [
        ("", {}, "holds no label"),
        ("id,honesty\nm1,\n", {}, "holds no label"),
        ("ticket,honesty\nt1,1\n", {}, "--map id=COLUMN"),
        ("id,warmth\nm1,1\n", {}, "--map TRAIT=COLUMN"),
        ("id,honesty,trait_honesty\nm1,1,0\n", {}, "could be in any of"),
        ("id,honesty,honesty\nm1,1,0\n", {}, "could be in any of"),
        ("id,honesty\nm1,1\n", {"compassion": "warmth"}, 'no column "warmth"'),
        ("id,honesty\nm1,1\n", {"honest": "honesty"}, 'Did you mean "honesty"'),
    ],
)
def test_a_table_that_cannot_be_understood_is_refused_with_the_fix(tmp_path, text, mapping, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, text, **mapping)
