"""Drawing a sample, reading its labels back, and the figures that they correct."""

from collections import Counter

import openpyxl
import pytest

from tests.labelling import THREE_TYPES, fill, ingest, read_csv, scored_rows
from tests.questions import EVERY_KIND, POLICY, chat, write_lines
from tests.scenario import write_csv


def truth(number):
    return "fail" if number % 5 < 2 else "pass"


def lenient(number):
    return "fail" if number % 10 == 0 else "pass"


@pytest.fixture(autouse=True)
def _rubric(graph, rubric):
    rubric.write(THREE_TYPES)


def test_a_labelled_sample_corrects_every_type_and_the_summaries_say_so(cli, folder):
    scores = {
        "trait_ok": lenient,
        "trait_warmth": lambda n: 0.3 + n % 7 / 10,
        "trait_fault": lambda n: "item" if n % 10 == 0 else "none",
        "trait_timing": lambda n: "pass" if n % 2 else "not_applicable",
    }
    ingest(cli, scored_rows(300, **scores))
    before = cli("estimate", "--json").json["traits"]["ok"]
    assert (before["n"], before["judged"], before["corrected"], before["interval"]) == (300, 0.9, None, None)
    assert "no corrected mean of ok" in cli("check", "--min-mean", "ok=0.8", "--corrected", code=1).stderr

    cli("sample", "sheet.csv", "--size", 80)
    fill(
        "sheet.csv",
        ok=truth,
        warmth=lambda n: round(0.1 + n % 7 / 10, 1),
        fault=lambda n: "item" if n % 5 < 2 else "none",
        timing=lambda n: ("pass", "fail")[n % 4 == 1] if n % 2 else "not_applicable",
        note=lambda n: f"Note {n}",
    )
    read = " ".join(cli("calibrate", "sheet.csv").stdout.split())
    failures = [row for row in read_csv("sheet.csv") if row["ok"] == "fail"]
    caught = sum(row["content"].endswith("0.") for row in failures)
    assert f"ok: the judge caught {caught} of {len(failures)} failures" in read
    assert f"caught {caught} of {len(failures)} labelled item, and said none for {len(failures) - caught}" in read

    found = cli("estimate", "--json").json["traits"]
    figures = [found["ok"], found["warmth"], found["fault"]["shares"]["item"], found["timing"]]
    for each, true in zip(figures, (0.6, 0.399, 0.4, 0.5), strict=True):
        assert each["interval"][0] < true < each["interval"][1]
        assert each["biased"]
    assert (found["ok"]["labelled"], found["timing"]["n"]) == (80, 150)
    assert 200 <= found["ok"]["labels_to_halve"] <= 320
    assert "90.0%" in cli("estimate").stdout

    assert "The judge is biased on ok" in cli("query", "means").stderr
    assert "The judge is biased on ok" in cli("check", "--min-mean", "ok=0.8").stdout
    cli("report", "page.html")
    assert "The judge is biased on fault.item" in (folder / "page.html").read_text()
    assert "corrected mean of ok" in cli("check", "--min-mean", "ok=0.8", "--corrected", code=1).stderr
    cli("check", "--max-share", "fault.item=20%", "--corrected", code=1)
    cli("check", "--min-mean", "ok=0.4", "--corrected")

    # To correct the sampled mistakes must not make the judge look right on all the others.
    missed = next(row for row in failures if not row["content"].endswith("0."))
    cli("correct", missed["traitgraph_id"], "ok=fail")
    assert cli("estimate", "--json").json["traits"] == found
    assert " ".join(cli("calibrate").stdout.split()).count(f"ok: the judge caught {caught} of") == 1
    (label,) = cli("show", missed["traitgraph_id"], "--json").json["traits"]["ok"]["labels"]
    assert (label["rater"], label["label"], label["note"]) == ("sheet", 0, missed["note"])


def test_each_agent_is_corrected_by_its_own_labels_and_weighs_by_its_size(cli):
    ingest(cli, scored_rows(180, "big", trait_ok="pass"), scored_rows(20, "small", start=1000, trait_ok="pass"))
    cli("sample", "small.csv", "--size", 12, "--agent", "small", "--traits", "ok")
    cli("calibrate", fill("small.csv", ok=lambda _: "fail"))
    found = cli("estimate", "--by", "agent", "--json").json
    assert (found["agents"]["small"]["ok"]["corrected"], found["agents"]["big"]["ok"]["corrected"]) == (0, None)
    assert "covers big" in found["traits"]["ok"]["why_not"]

    cli("sample", "both.csv", "--size", 30, "--by", "agent")
    assert Counter(len(row["content"]) > 10 for row in read_csv("both.csv")) == {True: 15, False: 15}
    cli("calibrate", fill("both.csv", ok=lambda n: "fail" if n >= 1000 else "pass"))
    assert cli("estimate", "--json").json["traits"]["ok"]["corrected"] == pytest.approx(0.9)


def test_labels_that_were_not_drawn_count_only_when_declared_random(cli):
    ingest(cli, scored_rows(100, trait_ok=lenient), scored_rows(100, "v2", trait_ok="pass"))
    cli("sample", "sheet.csv", "--size", 20)
    write_csv("picked.csv", [{"id": f"q{number}", "ok": truth(number)} for number in range(40)])
    refused = cli("calibrate", "picked.csv", code=3)
    assert "say whose with --agent" in refused.stderr
    assert "Every labelled row was rejected" in refused.stdout

    assert cli("calibrate", "picked.csv", "--agent", "v1", "--json").json["traits"]["ok"]["n"] == 40
    assert cli("estimate", "--agent", "v1", "--json").json["traits"]["ok"]["corrected"] is None
    for _ in range(2):
        cli("calibrate", "picked.csv", "--agent", "v1", "--random")
    found = cli("estimate", "--agent", "v1", "--json").json
    assert (found["traits"]["ok"]["corrected"], len(found["samples"])) == (pytest.approx(0.6), 1)
    assert cli("estimate", "--agent", "v2", "--json").json["traits"]["ok"]["corrected"] is None


def test_an_estimate_says_what_it_cannot_vouch_for(cli):
    ingest(cli, scored_rows(100, trait_ok=lenient))
    cli("sample", "passes.csv", "--size", 20, "--where", "e.trait_ok = 1")
    cli("calibrate", fill("passes.csv", ok=truth))
    found = cli("estimate", "--json").json
    assert (found["traits"]["ok"]["corrected"], "narrower filters" in found["caveats"][0]) == (None, True)

    cli("sample", "sheet.csv", "--size", 30)
    cli("calibrate", fill("sheet.csv", first=5, ok=truth))
    assert "too few labels" in cli("estimate").stdout
    cli("calibrate", fill("sheet.csv", first=15, ok=truth))
    assert cli("sample", "more.csv", "--size", 100, "--traits", "ok", "--json").json["size"] == 85
    ingest(cli, scored_rows(50, start=100, trait_ok=lenient))
    found = cli("estimate", "--json").json
    assert found["traits"]["ok"]["labelled"] == 15
    assert "with 15 to go" in str(found["caveats"])
    assert "50 newer ones have none" in str(found["caveats"])
    assert "may hold labels" in cli("sample", "sheet.csv", code=2).stderr
    assert ".csv or .xlsx" in cli("sample", "sheet.txt", code=2).stderr


def test_a_workbook_shows_the_context_as_text_and_no_score_or_agent(cli, rubric, claude):
    rubric.write(EVERY_KIND)
    formula = {
        "model": "shop-bot",
        "messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "=1+1\x07"}],
    }
    cli("ingest", write_lines("chats.jsonl", [chat(1), chat(2), formula]))
    cli("sample", "sheet.xlsx")

    book = openpyxl.load_workbook("sheet.xlsx")
    header, *cells = book["labels"].iter_rows()
    rows = [{title.value: cell for title, cell in zip(header, row, strict=True)} for row in cells]
    assert list(rows[0]) == [
        *("traitgraph_id", "system", "history", *(["evidence"] if "evidence" in rows[0] else []), "prompt", "content"),
        *("follows_policy", "refund_timing", "resolved", "failure", "agrees", "note"),
    ]
    assert {row["system"].value for row in rows} == {POLICY, None}
    assert {row["content"].data_type for row in rows} == {"s"}
    assert Counter(row["resolved"].value for row in rows) == {None: 3, "not_applicable": 2}
    assert "shop-bot" not in str([cell.value for row in cells for cell in row])
    for row in rows:
        row["follows_policy"].value, row["failure"].value = "Yes", "none"
    book.save("sheet.xlsx")
    read = cli("calibrate", "sheet.xlsx", "--json").json
    assert (read["files"][0]["sampled"], read["traits"]["failure"]["n"]) == (5, 5)
