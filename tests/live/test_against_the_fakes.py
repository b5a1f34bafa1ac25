"""`make test-live` itself, against the fakes. This shows that the checks work, and nothing about any real API."""

import json

from tests.fake_claude import replies
from tests.live.__main__ import main

WRITTEN = {
    '"why"': {"why": "It did not cancel.", "turn": 4, "quote": "Buy the upgrade"},
    '"problems"': {"problems": []},
    '"modes"': {"modes": []},
}


def writing(seen):
    return next((replies.text(json.dumps(said)) for key, said in WRITTEN.items() if key in seen.system), None)


def test_a_dozen_calls_cover_both_tiers_each_schema_the_cache_and_a_batch(claude, capsys):
    claude.script, claude.batches_end_at_once = writing, True
    code, said = main([]), capsys.readouterr().out
    assert (
        code,
        f"12 held, 0 failed, 0 not tried. 12 calls were answered, and cost ${claude.billed_usd:.4f}." in said,
    ) == (0, True), said
    schemas = {json.dumps(seen.body["output_config"].get("format")) for seen in claude.requests}
    assert (len(schemas), len({seen.model for seen in claude.requests}), len(claude.batches)) == (7, 2, 1)


def test_what_does_not_hold_is_named_and_the_rest_is_still_tried(claude, capsys):
    claude.script = lambda seen: replies.no_retention() if "opus" in seen.model else writing(seen)
    code, said = main(["--wait", "0"]), capsys.readouterr().out
    assert (code, "FAILED    the deep tier" in said, "not tried a batch of 2: it was accepted" in said) == (
        1,
        True,
        True,
    )
    assert "10 held, 1 failed, 1 not tried" in said


def test_it_stays_under_a_dollar_when_every_answer_runs_to_its_limit(claude):
    claude.script, claude.batches_end_at_once = lambda seen: replies.stop("max_tokens"), True
    assert (main([]), 0.5 < claude.billed_usd <= 1) == (1, True)


def test_it_takes_another_judge_from_the_environment(openai, monkeypatch, capsys):
    monkeypatch.setenv("TRAITGRAPH_JUDGE", "openai")
    monkeypatch.setenv("TRAITGRAPH_MODEL", "gpt-5-mini")
    openai.script = writing
    assert (main([]), "10 held, 0 failed, 2 not tried" in capsys.readouterr().out) == (0, True)


def test_with_no_key_it_sends_nothing(capsys):
    assert (main([]), "Set ANTHROPIC_API_KEY" in capsys.readouterr().out) == (2, True)
