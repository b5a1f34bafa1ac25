"""An edit in the same source is a correction. A clash between sources is named, and changes nothing."""

import pytest

from tests.labelling import read_csv
from tests.questions import answers, everything_stored, only
from tests.scenario import write_csv

VARIANTS = "MATCH (e:Evaluation) RETURN e.meta_variant AS variant, count(e) AS n ORDER BY variant"


@pytest.fixture(autouse=True)
def first(project, rubric):
    rubric.write(only("right: {type: pass_fail, sees: [reference], description: Is it?}"))
    write_csv("a.csv", answers(4, variant="A"))


@pytest.mark.parametrize(
    ("changed", "named"), [({"variant": "B"}, "meta_variant"), ({"expected_output": "No."}, "reference")]
)
def test_another_file_changes_nothing_of_the_first_and_is_named(cli, graph, changed, named):
    cli("ingest", "a.csv")
    before = everything_stored(graph)
    write_csv("b.csv", answers(3, **{"variant": "A", "extra": 1} | changed))

    result = cli("ingest", "b.csv", "--json")

    assert (result.json["clashing"], everything_stored(graph)) == (3, before)
    assert f"{named} in b.csv, against a.csv" in result.stderr
    assert cli("ingest", "b.csv", "--replace-text", "--json").json["clashing"] == 0
    assert everything_stored(graph) != before


def test_a_clash_within_one_command_is_named_too(cli, graph):
    result = cli("ingest", "a.csv", write_csv("b.csv", answers(6, variant="B")), "--json")
    assert (result.json["clashing"], graph(VARIANTS)) == (4, [{"variant": "A", "n": 4}, {"variant": "B", "n": 2}])


def test_each_source_corrects_its_own_columns_however_its_path_is_typed(cli, graph, folder):
    cli("ingest", "a.csv")
    for grade in (1, 2):
        cli("ingest", write_csv("grades.csv", answers(4, grade=grade)))
    cli("ingest", write_csv(folder / "a.csv", answers(4, variant="C")))
    assert graph("MATCH (e:Evaluation) RETURN DISTINCT e.meta_variant AS v, e.meta_grade AS g") == [{"v": "C", "g": 2}]


@pytest.mark.parametrize("how", ["flag", "column"])
def test_edited_rows_of_an_export_become_the_new_agents_own(cli, graph, how):
    cli("ingest", "a.csv", "--set", "agent=v1")
    cli("export", "out.csv")
    edits = {"agent": "v3"} if how == "column" else {}
    write_csv("out.csv", [row | edits | {"content": row["content"] + " Please."} for row in read_csv("out.csv")])

    for _ in range(2):
        cli("ingest", "out.csv", *(["--set", "agent=v3"] if how == "flag" else []))

    said = "MATCH (a:Agent)-->(e) RETURN a.name AS a, e.content ENDS WITH 'Please.' AS edited, count(e) AS n ORDER BY a"
    assert [tuple(row.values()) for row in graph(said)] == [("v1", False, 4), ("v3", True, 4)]


def test_files_of_one_name_in_two_folders_are_two_sources(cli, graph, folder, monkeypatch):
    for variant in "AB":
        (folder / variant).mkdir()
        monkeypatch.chdir(folder / variant)
        write_csv("r.csv", [{"content": "The same reply.", "variant": variant}])
        ingested = cli("ingest", "r.csv", "--json").json
    assert ingested["clashes"] == ["meta_variant in B/r.csv, against A/r.csv"]


def test_an_edited_export_does_not_replace_the_originals_text_unasked(cli, project, folder):
    project.ingest([{"content": "As it was."}])
    cli("export", "out.jsonl")
    (folder / "out.jsonl").write_text((folder / "out.jsonl").read_text().replace("As it was.", "As it was. And more."))
    assert [cli("ingest", "out.jsonl", *flags, "--json").json["updated"] for flags in ([], ["--replace-text"])] == [
        0,
        1,
    ]


def test_a_gap_and_the_reply_beside_it_keep_one_source_when_read_from_a_subfolder(cli, graph, folder, monkeypatch):
    (folder / "logs").mkdir()
    monkeypatch.chdir(folder / "logs")
    write_csv("r.csv", [{"agent": "a", "prompt": "Well?", "content": text} for text in ("", "Here it is.")])
    cli("ingest", "r.csv")
    sources = "MATCH (n) WHERE (n:Gap OR n:Evaluation) AND n.prompt = 'Well?' RETURN n.source AS source"
    assert graph(sources) == [{"source": "logs/r.csv"}] * 2
