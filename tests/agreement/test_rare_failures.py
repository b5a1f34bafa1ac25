"""Short, seeded versions of the simulations in `benchmarks/rare_failures.py`, and what the commands print."""

import pytest

from benchmarks.rare_failures import audits, clustered_coverage, extreme, kappas
from tests.scenario import write_csv

RUBRIC = "name: shop\ntraits:\n  ok: {type: pass_fail, description: Is it right?}\n"


def test_a_judge_that_fails_a_few_at_random_is_never_cleared_and_one_that_fails_many_is_found():
    assert audits(50, 0.03, steady=False, draws=100)["clear"] == 0
    assert audits(50, 0.2, steady=False, draws=100)["found"] > 0.9
    assert audits(100, 0.2, steady=True, draws=100)["clear"] > 0.95


def test_rare_failures_give_no_kappa_and_a_judge_that_misses_many_gets_a_low_one():
    assert extreme(kappas(50, 0.02, caught=0.7, draws=20)) == 0
    assert max(kappas(100, 0.3, caught=0, draws=5)) < 0.1


def test_intervals_hold_when_the_messages_of_a_case_are_alike():
    assert clustered_coverage(draws=30) > 0.8


def test_calibrate_and_audit_say_how_many_more_failures_it_takes(cli, project, claude, rubric):
    rubric.write(RUBRIC)
    claude.score_with = lambda seen, trait: "fail" if seen.message in ("Reply 0.", "Reply 1.") else "pass"
    project.ingest([{"id": at, "content": f"Reply {at}."} for at in range(40)])
    rows = [{"id": at, "rater": rater, "ok": int(at > 1)} for at in range(40) for rater in ("ana", "bo")]

    printed = " ".join(cli("calibrate", write_csv("labels.csv", rows)).stdout.split())

    needed = "It takes 10: 8 more, or about 160 more messages at this rate."
    assert f"ok: cannot tell kappa. Too few failures: neither side has more than 2 in 40 messages. {needed}" in printed
    found = project.calibrate().traits["ok"]
    assert {found.kappa, found.spearman, found.ceiling.kappa, found.raters["ana"].kappa} == {None}
    (repeat,) = (each for each in project.audit(repeat=40).findings if each.check == "repeat")
    assert (repeat.state, repeat.summary.endswith(f"ok (2 of 40). {needed}")) == ("unknown", True)
    cli("report", "page.html")


@pytest.mark.parametrize(("column", "has_interval"), [("case", False), ("conversation", False), ("prompt", True)])
def test_five_cases_or_conversations_are_too_few_for_an_interval(graph, cli, rubric, column, has_interval):
    rubric.write(RUBRIC)
    rows = [{"id": at, "content": f"Reply {at}.", "group": at % 5, "trait_ok": at % 2} for at in range(40)]
    cli("ingest", write_csv("messages.csv", rows), "--map", f"{column}=group", "--judge", "none")

    found = cli("calibrate", write_csv("ana.csv", [{"id": at, "ok": at % 3 % 2} for at in range(40)]), "--json").json

    assert (found["traits"]["ok"]["intervals"]["kappa"] is not None) == has_interval
