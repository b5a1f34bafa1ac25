import pytest

from tests.readers.outcome import read_all

CLEAN = 'id,agent,content\n1,Zoë,"Café, €5; “ok”"\n2,José,35\n'
SAME = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "semicolons": 'id;agent;content\n1;Zoë;"Café, €5; “ok”"\n2;José;35',
    "bars": "id|agent|content\n1|Zoë|Café, €5; “ok”\n2|José|35",
    "sep line": "sep=,\n" + CLEAN,
    "title rows": "Responses,,\nExported by,Ann\n\n" + CLEAN,
    "group names": "Who,,Response\n" + CLEAN,
    "blank rows": CLEAN.replace("\n2", "\n\n  \n,,\n2"),
    "spaces after commas": 'id, agent, content\n1, Zoë, "Café, €5; “ok”"\n2, José, 35 \n',
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "joined files": CLEAN.replace("\n2", "\n\ufeffid,agent,content\n2"),
}


@pytest.mark.parametrize("variant", SAME)
def test_a_file_saved_another_way_gives_the_same_messages(write, variant):
    clean = read_all(write("a.csv", CLEAN)).messages

    outcome = read_all(write("a.csv", SAME[variant]))

    assert outcome.messages == clean
    assert not outcome.rejected


@pytest.mark.parametrize("text", ["x" * 300_000, "a\0b \x1b[31mred", "one\r\ntwo"], ids=["long", "controls", "CRLF"])
def test_a_cell_is_kept_whole(write, text):
    assert read_all(write("a.csv", f'id,content\n1,"{text}"\n'), encoding="utf-8").contents == [text]


@pytest.mark.parametrize("bad", ["3", "3,Ann,too,many", '3,Ann,"never closed', ",Ann,"])
@pytest.mark.parametrize("last", ["Last", '"Last"'])
def test_one_bad_row_is_named_and_the_rest_is_read(write, bad, last):
    outcome = read_all(write("a.csv", f'id,agent,content\n1,Ann,"Two\nlines"\n{bad}\n4,Ann,Next\n5,Ann,{last}\n'))

    assert outcome.contents == ["Two\nlines", "Next", "Last"]
    assert [rejected.where for rejected in outcome.rejected] == ["line 4"]


def test_a_half_written_cell_is_not_taken_for_a_message(write):
    outcome = read_all(write("a.csv", 'id,content\n1,Whole\n2,"Half\nof a reply\nthat, sadly'))

    assert outcome.contents == ["Whole"]
    assert [rejected.where for rejected in outcome.rejected] == ["lines 3 to 5"]


def test_unquoted_tab_separated_cells_keep_their_quotation_marks(write):
    outcome = read_all(write("a.tsv", 'id\tcontent\n1\t"Yes" she said\n2\t"Open\n3\tA 5" nail\n'))

    assert outcome.contents == ['"Yes" she said', '"Open', 'A 5" nail']


def test_commas_in_a_file_of_one_column_are_text(write):
    assert read_all(write("a.csv", "text\n" + "No\n" * 60 + "Yes, please\n")).contents[-1] == "Yes, please"


def test_commas_in_quotes_in_a_file_of_one_column_are_text(write):
    assert read_all(write("a.csv", 'text\n"Yes, please"\nNo; never\n')).contents == ["Yes, please", "No; never"]


def test_columns_with_the_same_name_are_both_kept(write):
    assert read_all(write("a.csv", "content,tag,tag\nA,x,y\n")).only.meta == {"tag": "x", "tag_2": "y"}
