"""No command replaces a file that is not its own kind of output, without --force."""

import pytest

from tests.questions import chat, write_lines
from tests.scenario import posts, write_csv

COMMANDS = [
    *(f"export FILE.{suffix}" for suffix in ("jsonl", "csv", "parquet")),
    "export FILE.csv --long",
    "report FILE.html",
    *(f"check --min-mean ethos=0 --{kind} FILE.out" for kind in ("markdown", "junit")),
    *(f"compare a b --{kind} FILE.out" for kind in ("markdown", "junit")),
]


@pytest.fixture(autouse=True)
def stored(project):
    for agent in "ab":
        project.ingest(posts(2), set={"agent": agent})


def test_output_replaces_only_an_empty_file_or_its_own_kind(cli, folder):
    for words in map(str.split, COMMANDS):
        file = folder / next(word for word in words if word.startswith("FILE"))
        theirs = write_lines(file, [chat(1)]).read_bytes()
        assert "pass --force" in cli(*words, code=2).stderr
        assert file.read_bytes() == theirs
        cli(*words, "--force")
        cli(*words)
        file.write_bytes(b"")
        cli(*words)
        assert file.stat().st_size


def test_a_sheet_of_labels_is_no_export_and_a_table_is_no_parquet_export(cli):
    cli("sample", "labels.csv")
    cli("export", "labels.csv", code=2)
    cli("export", write_csv("input.parquet", posts(1)), code=2)


def test_githubs_step_summary_is_added_to(cli, folder, monkeypatch):
    (folder / "summary").write_text("Built.\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary")
    cli("check", "--min-mean", "ethos=0", "--markdown", "summary")
    assert (folder / "summary").read_text().startswith("Built.\n\n## traitgraph check")


@pytest.mark.parametrize("column", ["note", "label_honesty"])
def test_an_export_that_someone_has_added_a_column_to_is_theirs(cli, folder, column):
    cli("export", "mine.csv")
    header, rest = (folder / "mine.csv").read_text().split("\n", 1)
    (folder / "mine.csv").write_text(mine := f"{header},{column}\n{rest}")
    cli("export", "mine.csv", code=2)
    assert (folder / "mine.csv").read_text() == mine
