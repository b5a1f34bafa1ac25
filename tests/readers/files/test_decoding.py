import json
import tracemalloc

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.readers import samples
from tests.readers.outcome import read_all
from traitgraph.errors import InputError
from traitgraph.readers import ReadOptions
from traitgraph.readers.files.decoding import decode
from traitgraph.readers.values.reading import Reading


def table(*texts):
    return "id,content\n" + "".join(f'{number},"{text}"\n' for number, text in enumerate(texts, 1))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Miło cię widzieć"),
        ("cp1251", "Привет, мир"),
        ("cp1252", "Café, €5; “ok”"),
        ("cp1253", "Καλημέρα, τι κάνετε"),
        ("cp932", "こんにちは"),
        ("cp949", "안녕하세요 반갑습니다"),
        ("gb18030", "你好，很高兴见到你"),
        *((f"utf-{bits}-{order}", "Café 😀") for bits in (16, 32) for order in ("le", "be")),
    ],
)
def test_a_usual_encoding_is_read_and_named(write, encoding, text):
    outcome = read_all(write("a.csv", table(text).encode(encoding)))

    assert outcome.contents == [text]
    assert outcome.ids == read_all(write("b.csv", table(text))).ids
    assert f"read as {encoding};" in outcome.notices


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", ["plain", "Café 😀", "\x1b[31mred", "words " * 50 + "\x1b[0m"])
def test_utf8_and_files_with_a_mark_need_no_notice(write, encoding, text):
    outcome = read_all(write("a.csv", table(text).encode(encoding)))

    assert (outcome.contents, outcome.notices) == ([text], "")


def test_any_other_encoding_can_be_named(write):
    path = write("a.csv", table("café").encode("mac_roman"))

    assert "--encoding" in read_all(path).notices
    assert read_all(path, encoding="mac_roman").contents == ["café"]


@pytest.mark.parametrize(("saved", "named"), [("utf-8-sig", "cp1252"), ("utf-16", "cp1252"), ("utf-16-be", "utf-16")])
def test_a_mark_beats_the_named_encoding_and_a_byte_order_need_not_be_named(write, saved, named):
    assert read_all(write("a.csv", table("café").encode(saved)), encoding=named).contents == ["café"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_the_only_accent_may_be_in_the_last_row(write, encoding):
    content = table(*["x" * 100_000] * 12, "café")

    assert read_all(write("a.csv", content.encode(encoding))).contents[-1] == "café"


def test_one_bad_byte_costs_a_long_utf8_table_one_row(write):
    outcome = read_all(write("a.csv", table(*["déjà"] * 3000).encode() + b"0,b\xff\n"))

    assert outcome.contents == ["déjà"] * 3000
    assert [rejected.where for rejected in outcome.rejected] == ["line 3002"]


LANGUAGES = ["It’s fine — really", "déjà vu, à côté", "Привет, мир", "Καλημέρα", "你好，很高兴见到你", "こんにちは"]


@pytest.mark.parametrize("text", LANGUAGES)
@pytest.mark.parametrize("byte", [b"\xff", b"\xe9", b"\x81"])
def test_a_utf8_table_with_a_damaged_byte_is_never_read_as_a_code_page(write, text, byte):
    path = write("a.csv", table(text, text + "!").encode() + b"3,b" + byte + b"d\n")

    named = read_all(path, encoding="utf-8")

    assert (named.contents, [rejected.where for rejected in named.rejected]) == ([text, text + "!"], ["line 4"])
    try:
        assert read_all(path) == named
    except InputError as error:
        assert "--encoding" in str(error)


@pytest.mark.parametrize("kind", ["csv", "json", "jsonl"])
def test_clean_utf8_that_quotes_mojibake_is_read(write, kind):
    pairs = [("Why Itâ€™s and cafÃ©?", "Itâ€™s UTF-8 read as Windows-1252: Ð¿Ñ€Ð¸Ð²ÐµÑ‚.")]
    content = samples.delimited(pairs) if kind == "csv" else json.dumps(samples.rows(pairs)[0], ensure_ascii=False)

    outcome = read_all(write(f"a.{kind}", content))

    assert (outcome.pairs, outcome.notices) == (pairs, "")


def as_json(shape, texts):
    rows = [json.dumps({"id": number, "reply": text}, ensure_ascii=False) for number, text in enumerate(texts)]
    keyed = (f'"k{number}": {row}' for number, row in enumerate(rows))
    return {
        "lines": "\n".join(rows) + "\n",
        "array": "[" + ",\n".join(rows) + "]",
        "wrapped": '{"data": [' + ",\n".join(rows) + "]}",
        "keyed": "{" + ",\n".join(keyed) + "}",
    }[shape]


@pytest.mark.parametrize("shape", ["lines", "array", "wrapped", "keyed"])
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(row=st.integers(0, len(LANGUAGES) - 1), byte=st.integers(0x80, 0xFF))
def test_a_damaged_byte_in_json_costs_its_row_and_changes_no_other(write, shape, row, byte):
    texts = [f"{text} {'#' if number == row else '.'} end" for number, text in enumerate(LANGUAGES)]
    whole = as_json(shape, texts).encode()
    ids = read_all(write("a.json", whole)).ids

    outcome = read_all(write("a.json", whole.replace(b"#", bytes([byte]))))

    assert outcome.ids == ids[:row] + ids[row + 1 :]
    assert ["--encoding" in rejected.cause for rejected in outcome.rejected] == [True]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"])
@pytest.mark.parametrize("shape", ["lines", "array"])
def test_json_is_read_in_every_form_of_unicode(write, shape, encoding):
    assert read_all(write("a", as_json(shape, LANGUAGES).encode(encoding))).contents == LANGUAGES


def test_json_in_a_code_page_is_read_only_when_that_is_named(write):
    path = write("a.jsonl", as_json("lines", ["plain", "café au lait"]).encode("cp1252"))

    assert read_all(path).contents == ["plain"]
    assert read_all(path, encoding="cp1252").contents == ["plain", "café au lait"]


def test_a_guessed_code_page_must_fit_the_whole_file(write):
    path = write("a.csv", table(*["Café, “ok”"] * 3000).encode("cp1252") + b"0,\x81\n")

    with pytest.raises(InputError, match="--encoding"):
        read_all(path)


def test_a_nul_in_an_ordinary_reply_is_kept(write):
    text = "The command printed a\0b and then \x1b[31mfailed\x1b[0m, so I ran it again with the other flag."

    assert read_all(write("a.csv", table(text))).contents == [text]


def test_a_binary_file_in_a_folder_is_passed_over(write):
    write("in/a.txt", bytes(range(256)) * 20)

    outcome = read_all(write("in/b.csv", table("Hi")).parent)

    assert outcome.contents == ["Hi"]
    assert "a.txt is not text" in outcome.notices


def test_memory_does_not_grow_with_the_file(write):
    read_all(write("warm.csv", table("café").encode("cp1252")))
    path = write("a.txt", "Un café, s’il vous plaît.\n".encode("cp1252") * 1_000_000)

    tracemalloc.start()
    try:
        decode(Reading("a.txt", ReadOptions()), lambda: path.open("rb"))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert peak < path.stat().st_size / 3


def test_an_ascii_log_that_grows_while_it_is_read_goes_on_as_utf8(write):
    path = write("a.txt", "plain\n")
    file = decode(Reading("a.txt", ReadOptions()), lambda: path.open("rb"))

    write("a.txt", "plain\ncafé\n")

    assert list(file.lines()) == ["plain\n", "café\n"]
