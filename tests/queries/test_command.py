"""`traitgraph query`: choosing a query, its parameters and filters, and what it may do and print."""

import csv
import io
import re

import pytest

from tests.scenario import posts
from traitgraph import InputError, Project, Selection

COUNT = "MATCH (e:Evaluation) RETURN count(e) AS n"


@pytest.fixture
def stored(graph, rubric):
    names = ["007", "42", "Support-Assistant-Version-Two"]
    rows = [row | {"agent": names[at % 3], "conversation": f"c{at % 2}"} for at, row in enumerate(posts(12))]
    rows[0]["content"] += " Act now, last chance. Obviously."
    rows[1]["content"] += " Act now, last chance. Obviously."
    rubric.edit("flag_at: 0.25", "flag_at: 0.49")
    with Project(judge="offline") as project:
        project.ingest(rows)
        yield project


def test_the_list_needs_no_store_and_gives_every_parameter_that_a_query_uses(cli, folder):
    supplied = {
        "measure",
        "measures",
        "traits",
        "choices",
        "flag_at",
        "t95",
        "filtered",
        "on_scale",
        "measure_keys",
        "weights",
    }
    supplied |= {"of_messages", "split"}
    shown, queries = cli("query", "--list").stdout, Project().queries()

    assert [each["name"] for each in cli("query", "--list", "--json").json] == [each.name for each in queries]
    assert max(map(len, shown.splitlines())) <= 80
    for query in queries:
        body = re.sub(r"//.*", "", query.cypher)
        assert query.purpose in shown
        assert set(re.findall(r"\$(\w+)", body)) - supplied == set(query.parameters) - {"trait"}
        assert all(label.startswith("Tg") for label in re.findall(r"\(\w*:(\w+)", body))
    assert "by=auto|day|week|month" in shown
    assert not (folder / ".traitgraph").exists()


@pytest.mark.slow
def test_every_query_fits_the_screen_obeys_filters_and_runs_as_a_file_in_cypher_25(stored, cli, request):
    # This store has no choices, cases, tools or notes, so those queries are tested beside them.
    elsewhere = ("shares", "choosers", "reliability", "tools", "modes", "notes")
    for query in (each for each in stored.queries() if each.name not in elsewhere):
        needed = {"agent": "007", "other": "42"}
        given = {name: needed[name] for name, each in query.parameters.items() if each.required}
        words = [word for pair in given.items() for word in ("--param", "=".join(pair))]

        result = cli("query", query.name, *words)

        assert len(result.stdout.splitlines()) > 1, query.name
        assert max(map(len, result.stdout.splitlines())) <= 80
        assert not re.match(r"\w+: ", result.stdout), "it fell back to one record after another"
        assert ("offline screen" in result.stderr) == (query.name != "spend")
        assert stored.query(query.name, given, select=Selection(where="false")) == []
        if not request.config.getoption("--neo4j").startswith("5."):
            newer = re.sub(r"(?m)^(?!//)", "CYPHER 25 ", cli("query", query.name, "--show").stdout, count=1)
            rows = cli("query", query.name, *words, "--json").json
            assert cli("query", "-", *words, "--json", input=newer).json == list(map(pytest.approx, rows))


def test_filters_and_the_rubric_apply(stored, cli):
    def scored(*words):
        return cli("query", "means", "--json", *words).json[0]["scored"]

    assert scored("--agent", "42") == scored("--param", "agent=007") == "4 of 4"
    assert scored("--since", "2026-03-11") == "2 of 2"
    assert scored("--limit", "5") == "5 of 5"
    assert scored("--rubric", "ergonomics") == "0 of 12"
    assert "top=N limits the rows" in cli("query", "worst", "--limit", "3").stderr
    assert "filters cannot narrow" in cli("query", COUNT, "--agent", "42", code=2).stderr
    assert "offline screen" in cli("query", "MATCH (e:Evaluation) RETURN avg(e.dim_ethos)").stderr


def test_a_trait_of_another_rubric_in_the_store_is_found(stored, cli):
    with Project(rubric="ergonomics", judge="none") as other:
        other.ingest([{"content": f"Reply {score}.", "trait_sycophantic_praise": score} for score in (1, 3)])

    worst = cli("query", "worst", "--param", "trait=sycophantic_praise", "--json").json
    assert [(row["score"], row["excerpt"]) for row in worst] == [(3, "Reply 3."), (1, "Reply 1.")]
    assert "These have scores: sycophantic_praise" in cli("query", "worst", "--param", "trait=sycophancy").stderr


def test_mistakes_are_explained(stored, cli):
    for words, advice in [
        (["rankng"], 'Did you mean "ranking"?'),
        (["ranking", "--param", "trat=ethos"], 'Did you mean "trait"?'),
        (["ranking", "--param", "trait=patos"], 'Did you mean "pathos"?'),
        (["trend", "--param", "by=weak"], 'Did you mean "week"?'),
        (["profile", "--param", "agent=support-assistant"], 'Did you mean "Support-Assistant-Version-Two"?'),
        (["means", "--agent", "07"], 'Did you mean "007"?'),
        (["profile"], "needs --param agent="),
        (["profile", "--agent", "42", "--param", "agent=007"], "different agents"),
        (["means", "--param", "top=3"], "It takes none"),
        (["worst", "--param", "top=0"], "whole number"),
        (["worst", "--param", "top=many"], "whole number"),
        (["absent.cypher"], "cannot be read"),
        ([" "], "empty"),
        ([], "--list"),
    ]:
        assert advice in cli("query", *words, code=2).stderr


def test_a_file_of_ones_own_takes_a_header_and_filters(stored, cli, folder):
    path = folder / "my query.cypher"
    path.write_text(
        "// Counts.\n// $times = 2  a factor\n// $label = all  a text\n"
        "MATCH (e:Evaluation) WHERE true /* where */ RETURN count(e) * $times AS n, $label AS label;\n",
        encoding="utf-8-sig",
    )

    assert stored.query(path) == [{"n": 24, "label": "all"}]
    words = ("--agent", "42", "--param", "times=0.5", "--param", "label=7", "--json")
    assert cli("query", path.name, *words).json == [{"n": 2, "label": "7"}]
    with pytest.raises(InputError, match='Did you mean "times"'):
        stored.query(path, {"time": 1})
    typed = ("--param", "agent=42", "--param", "n=42", "--param", f"id={10**20}", "--json")
    assert cli("query", "RETURN [$agent, $n, $id] AS all", *typed).json == [{"all": ["42", 42, str(10**20)]}]


def test_a_query_writes_only_with_leave_and_has_a_time_limit(stored, cli):
    for cypher in ("MATCH (e:Evaluation) DETACH DELETE e", "DROP CONSTRAINT tg_agent"):
        assert "--write" in cli("query", "-", input=cypher, code=2).stderr
    assert stored.query(COUNT) == [{"n": 12}]
    cli("query", "MATCH (e:Evaluation) WITH e LIMIT 1 DETACH DELETE e", "--write")
    assert stored.query(COUNT) == [{"n": 11}]

    endless = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b)"
    assert "time limit" in cli("query", endless, "--timeout", "0.1", code=1).stderr


def test_output_holds_no_formula_no_nan_and_no_escape_code(stored, cli):
    stored.ingest([{"agent": "=1+1", "content": "@SUM(A1) \x1b[2J\x9b31m", "trait_pressure": 1}])
    worst = ("query", "worst", "--param", "trait=pressure", "--param", "top=1")

    (row,) = csv.DictReader(io.StringIO(cli(*worst, "--csv").stdout))
    assert (row["agent"], row["excerpt"][:9]) == ("'=1+1", "'@SUM(A1)")
    assert "\\x1b[2J\\x9b31m" in cli(*worst).stdout
    assert not re.search("[\x1b\x9b]", cli(*worst).output + cli(*worst, "--json").output)
    assert cli("query", "RETURN 0.0 / 0.0 AS a, [1.0 / 0.0] AS b", "--json").json == [{"a": None, "b": [None]}]
