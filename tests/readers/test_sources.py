import gzip
import io
import json

import pytest

from tests.readers import samples
from tests.readers.outcome import read_all, zipped
from traitgraph.errors import InputError
from traitgraph.intake.counts import filtered
from traitgraph.readers import FileRead, ReadOptions, read
from traitgraph.selection import Selection

PAIRS = [("Hi?", "Hi.")]


@pytest.mark.parametrize("kind", ["csv", "xlsx", "inspect zstandard", "claude-code"])
def test_standard_input_is_read_like_a_file(monkeypatch, kind):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(samples.written(kind, PAIRS))))

    outcome = read_all("-")

    assert (outcome.pairs, outcome.only.source) == (PAIRS, "stdin")


@pytest.mark.parametrize(
    "text",
    [
        "Hello, Ann\nThanks, Bob",
        "Answer\n\nIt is 35.",
        "[1] says so.",
        "Here it is:\n```\nquestion,answer\nWhy?,Because\nHow?,So\nWho?,Ann\n```",
        '```json\n{"content": "A"}\n```',
        "| Question | Answer |\n|---|---|\n| Why? | Because |",
    ],
)
@pytest.mark.parametrize("name", ["reply.txt", "reply"])
def test_prose_is_one_message_even_if_it_looks_a_little_like_data(write, name, text):
    assert read_all(write(name, text + "\r\n")).contents == [text]


def test_format_overrides_detection(write):
    assert read_all(write("a.csv", "id,text\n1,A"), format="text").contents == ["id,text\n1,A"]
    assert read_all(write("a.md", "Reply\nA\nB"), format="csv").contents == ["A", "B"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        ("a.parquet", b"PAR1\0", "Parquet"),
        ("a.html", "<html><p>Hi</p></html>", "--format text"),
        ("a.docx", zipped({"word/document.xml": ""}), "word/document.xml"),
        ("a.csv.gz", gzip.compress(b"text\nA\n")[:-6], "damaged or incomplete"),
        ("a.zip", zipped({"a.csv": "text\nA\n"})[:-6], "damaged or incomplete"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(write, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_all(write(name, content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.csv: no such file"):
        read_all(tmp_path / "nowhere.csv")


def test_a_folder_gives_its_input_and_passes_over_the_rest(write, tmp_path):
    for name, content in {
        "b/deep.jsonl.gz": gzip.compress(b'{"text": "B"}\n'),
        "a.CSV": "text\nA\n",
        "c.txt": "C",
        "empty.jsonl": "",
        "other.csv": "kind,blurb\n1,2\n",
        "settings.json": '{"theme": "dark"}',
        "photo.png": b"\x89PNG\0",
        "README.md": "About these files",
        "session/tool-results/1.txt": "Output of a tool",
        ".git/x.csv": "text\nHidden\n",
        "~$book.xlsx": b"\1\2",
    }.items():
        write(name, content)

    outcome = read_all(tmp_path)

    assert outcome.contents == ["A", "B", "C"]
    assert [rejected.source for rejected in outcome.rejected] == [str(tmp_path / "other.csv")]
    assert all(name in outcome.notices for name in ("settings.json", "photo.png", "README.md"))
    assert ".git" not in outcome.notices


def test_an_empty_folder_is_reported(tmp_path):
    assert [(file.source, file.messages) for file in read_all(tmp_path).files] == [(str(tmp_path), 0)]


def test_a_chatgpt_download_split_over_files_gives_its_conversations_only(write):
    def part(name):
        said = [samples.node("user", f"{name}?"), samples.node("system", "Be kind."), samples.node("assistant", name)]
        return json.dumps([samples.chatgpt(said, name)])

    members = {
        "conversations-000.json": part("A"),
        "conversations-001.json": part("B"),
        "message_feedback.json": '[{"id": "1", "content": "{}"}]',
        "file-abc-upload.csv": "text\nAn upload\n",
        "chat.html": "<html>",
    }

    assert read_all(write("export.zip", zipped(members))).pairs == [("A?", "A"), ("B?", "B")]


def test_dicts_can_be_rows_or_conversations_and_each_stretch_is_one_file(write):
    outcome = read_all({"text": "A"}, {"messages": samples.chat([("B?", "B")])}, write("c.txt", "C"), {"text": "D"})

    assert outcome.contents == ["A", "B", "C", "D"]
    assert [file.messages for file in outcome.files] == [2, 1, 1]


def test_an_unknown_encoding_is_refused():
    with pytest.raises(InputError, match="--encoding"):
        read_all(encoding="base64")


@pytest.mark.parametrize(
    ("agent", "notice"), [("a", ""), ("c", 'Its agents are "a", "b"')], ids=["in an earlier file", "in none"]
)
def test_an_agent_that_matches_nothing_says_so(write, agent, notice):
    items = list(read([write(f"{name}.csv", f"agent,text\n{name},Hi\n") for name in "ab"], ReadOptions()))

    *others, last = filtered(items, Selection(agent=agent))

    assert [item for item in others if isinstance(item, FileRead)] == [items[1]]
    assert "".join(last.notices).partition("matches nothing in the input. ")[2] == notice
