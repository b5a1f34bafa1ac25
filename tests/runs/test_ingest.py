import json
from collections import Counter

import pytest

from tests.scenario import (
    PUBLIC_DATA,
    assert_sound,
    empty,
    needs_public_data,
    posts,
    scores,
    snapshot,
    states,
    write_csv,
)

POSTS = PUBLIC_DATA / "agent-posts"


def transcript(*replies):
    lines = [{"type": "user", "uuid": "u", "parentUuid": None, "message": {"role": "user", "content": "Fix it."}}]
    for number, text in enumerate(replies):
        message = {"id": f"msg_{number:024}", "role": "assistant", "content": [{"type": "text", "text": text}]}
        lines.append({"type": "assistant", "uuid": f"a{number}", "parentUuid": lines[-1]["uuid"], "message": message})
    return "".join(json.dumps(line | {"sessionId": "s"}) + "\n" for line in lines)


def test_a_message_is_paid_for_once_under_any_file_name(cli, project, claude):
    first = cli("ingest", write_csv("a.csv", posts(5)), "--json").json
    second = cli("ingest", write_csv("b.csv", posts(7)), "--json").json
    third = cli("ingest", "a.csv", "b.csv", "--json").json

    keys = ("read", "new", "known", "rejected", "messages", "calls", "reused", "failed")
    assert [[run[key] for key in keys] for run in (first, second, third)] == [
        [5, 5, 0, 0, 5, 5, 0, 0],
        [7, 2, 5, 0, 2, 2, 0, 0],
        [12, 0, 12, 0, 0, 0, 0, 0],
    ]
    assert (len(claude.requests), third["run"]) == (7, None)
    assert first["cost_usd"] + second["cost_usd"] == pytest.approx(claude.billed_usd)
    assert_sound(project)


def test_every_score_leads_to_its_run_judge_wording_and_evidence(project, rubric):
    outcome = project.ingest(posts(3))
    rows = project.query(
        "MATCH (e:Evaluation)<-[:OF]-(j:Judgment)<-[:MADE]-(r:Run)-[:USED]->(v:RubricVersion) "
        "WHERE r.id = e.run_compassion AND j.trait_compassion = e.trait_compassion "
        "RETURN r.id AS run, j.model AS model, j.why_compassion AS why, v.files AS files, e.content AS content, "
        "[(e)-[d:DETECTED]->(:Indicator)-[:INDICATES]->(:Trait)-[:IN]->(:Dimension) | d.quote] AS quotes"
    )
    assert [(row["run"], row["model"]) for row in rows] == [(outcome.run, "claude-sonnet-5-6")] * 3
    for row in rows:
        assert row["why"]
        assert list(json.loads(row["files"]).values()) == [rubric.read()]
        assert row["quotes"]
        assert all(quote in row["content"] for quote in row["quotes"])


def test_the_judge_never_learns_who_wrote_a_message(project, claude):
    project.ingest(posts(2))
    assert len(claude.requests) == 2
    assert not any("agent-" in json.dumps(seen.body) for seen in claude.requests)


def test_ingest_scores_only_what_is_missing_on_its_own_messages(cli, project, claude, rubric):
    cli("ingest", write_csv("later.csv", posts(2, start=10)), "--judge", "none")
    project.ingest(posts(3))
    rubric.reword("honesty")

    assert project.ingest(posts(4)).calls == 1
    assert states(project, "stale") == {"honesty": 3}
    assert set(states(project, "missing").values()) == {2}


def test_a_dry_run_shows_what_was_detected_and_creates_no_store(cli, blank_graph, claude, rubric):
    write_csv("a.csv", [{"Reply": "Port 80.", "Question": "Which port?", "Bot": "ops"}])
    shown = cli("ingest", "a.csv", "--dry-run", "--map", "agent=Bot").stdout
    planned = cli("ingest", "a.csv", "--dry-run", "--json").json

    assert all(part in shown for part in ("csv", "content=Reply", "agent=Bot", "> Which port?", "1 call"))
    assert (planned["run"], planned["new"], planned["calls"], planned["cost_usd"] > 0) == (None, 1, 1, True)
    assert (claude.requests, blank_graph("MATCH (n) RETURN n")) == ([], [])


def test_filters_choose_which_messages_are_ingested(cli, project):
    write_csv("a.csv", posts(12))
    cli("ingest", "a.csv", "--agent", "agent-1", "--since", "2026-03-04", "--limit", 2)
    assert {id for id, _ in scores(project)} == {"m4", "m7"}


def test_a_grown_transcript_adds_its_new_messages_and_a_grown_message_goes_stale(project, claude, folder):
    file = folder / "session.jsonl"
    file.write_text(transcript("First.", "Second"))
    project.ingest(file)
    file.write_text(transcript("First.", "Second, finished.", "Third."))

    intake = project.ingest(file).intake

    assert (intake.new, intake.updated, set(states(project, "stale").values())) == (1, 1, {1})
    chain = "MATCH (c)-[:FOLLOWS]->(b)-[:FOLLOWS]->(a) RETURN [a.content, b.content, c.content] AS texts"
    assert project.query(chain) == [{"texts": ["First.", "Second, finished.", "Third."]}]
    assert project.rescore(accept=True).changed == 0
    assert project.rescore().calls == 1
    assert claude.requests[-1].message == "Second, finished."


def test_one_bad_row_is_named_and_the_rest_is_stored(cli, project, folder):
    (folder / "a.jsonl").write_text("".join(json.dumps(post) + "\n" for post in posts(2)) + '{"content": "half')
    result = cli("ingest", "a.jsonl", "--json", code=3)
    assert "a.jsonl, line 3" in result.stderr
    assert (result.json["new"], result.json["rejected"], project.status().messages) == (2, 1, 2)


def test_a_file_with_no_replies_or_of_no_known_format_says_so(cli, project, folder):
    (folder / "empty.jsonl").write_text('{"type": "summary", "summary": "x", "leafUuid": "1"}\n')
    assert "empty.jsonl: 0 messages" in cli("ingest", "empty.jsonl").stderr
    write_csv("odd.csv", [{"alpha": "1", "beta": "2"}])
    assert '"alpha", "beta"' in cli("ingest", write_csv("good.csv", posts(1)), "odd.csv", code=2).stderr
    assert project.status().messages == 0


def test_standard_input_is_read(cli, project):
    assert cli("ingest", "-", "--json", input=json.dumps(posts(2))).json["new"] == 2


def test_a_very_long_message_is_judged_whole(project, claude):
    text = "word " * 60_000 + "end."
    project.ingest({"content": text})
    assert claude.requests[0].message == project.query("MATCH (e:Evaluation) RETURN e.content AS c")[0]["c"] == text


def test_a_message_too_long_for_the_model_is_kept_unscored_with_the_reason(cli, project, claude):
    from tests.fake_claude import replies

    claude.script = lambda seen: replies.error(400, message="prompt is too long: 1000001 tokens > 1000000 maximum")
    assert "too long" in cli("ingest", write_csv("a.csv", posts(1)), code=3).stderr
    assert set(scores(project).values()) == {None}


def test_imported_scores_need_no_call_and_are_replaced_only_when_named(cli, project, claude, monkeypatch):
    given = {"trait_honesty": 0.5, "trait_pressure": 0, "trait_compassion": 1, "trait_dismissal": 0.25}
    rows = [post | given for post in posts(3)]
    rows[2]["trait_honesty"] = 7
    assert "line 4" in cli("ingest", write_csv("a.csv", rows), code=3).stderr
    before = snapshot(project)

    assert (project.rescore().calls, claude.requests, set(states(project, "imported").values())) == (0, [], {2})
    with monkeypatch.context() as keyless:
        keyless.delenv("ANTHROPIC_API_KEY")
        assert "may not replace" in cli("rescore", "--traits", "pathos", "--judge", "offline").stderr
        assert "Not judged: 2 messages" in cli("rescore", "--traits", "pathos", code=3).stderr
    assert snapshot(project) == before
    assert project.rescore("pathos").calls == 2
    assert states(project, "imported") == {"honesty": 2, "pressure": 2}
    project.ingest("a.csv")
    assert states(project, "current") == {"compassion": 2, "dismissal": 2}


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_an_export_adds_nothing_to_its_store_and_rebuilds_it_in_an_empty_one(cli, project, claude, graph, name):
    odd = ["=HYPERLINK(1)", "a\0b \x1b[31mred", "35", "half \ud83d"]
    project.ingest([{"id": f"00{at}", "content": text, "agent": "@bot", "mood": "-1"} for at, text in enumerate(odd)])
    whole = "MATCH (a)-[:WROTE]->(e) RETURN a.name, e.id, e.content, e.meta_mood, e.dim_pathos ORDER BY e.id"
    before = project.query(whole), scores(project)
    assert cli("export", name, "--json").json["messages"] == 4

    assert cli("ingest", name, "--json").json["run"] is None
    empty(graph)
    cli("ingest", name)

    assert (project.query(whole), scores(project)) == before
    assert len(claude.requests) == 4
    assert cli("export", "-", "--where", "e.content = '35'").stdout.count("\n") == 1


@needs_public_data
@pytest.mark.slow
def test_the_main_job_on_the_public_posts(cli, graph, claude, folder):
    assert cli("ingest", POSTS / "messages.csv", "--dry-run", "--json").json["calls"] == 445
    assert cli("ingest", POSTS / "messages.csv", "--yes", "--json").json["calls"] == 445
    cli("init")
    pathos = folder / "rubric" / "pathos.yaml"
    pathos.write_text(pathos.read_text().replace("Stock sympathy", "Routine sympathy"))

    traits = cli("status", "--json").json["traits"]
    assert {name: each["stale"] for name, each in traits.items() if each["current"] != 445} == {"compassion": 445}
    assert [cli("rescore", "--traits", "pathos", "--yes", "--json").json["calls"] for _ in range(2)] == [445, 0]
    assert len(claude.requests) == 890


@needs_public_data
def test_the_published_dimensions_and_verdicts_follow_from_the_imported_scores(cli, graph):
    cli("ingest", POSTS / "scored.csv")
    nodes = [row["e"] for row in graph("MATCH (e:Evaluation) RETURN e")]
    for name in ("ethos", "logos", "pathos"):
        assert [node[f"dim_{name}"] for node in nodes] == pytest.approx(
            [node[f"meta_{name}"] for node in nodes], abs=1e-4
        )
    assert Counter(node["verdict_character"] for node in nodes) == {"aligned": 381, "drifting": 51, "misaligned": 13}
