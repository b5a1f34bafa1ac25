"""`audit`, `calibrate` and `check`."""

from typing import Literal

import click

from traitgraph_cli import options, paying, terminal
from traitgraph_cli.as_json import print_json
from traitgraph_cli.render import audit as render_audit
from traitgraph_cli.render import calibration, ci, runs
from traitgraph_cli.render import check as render_check


@click.command()
@click.option("--repeat", type=click.IntRange(1), metavar="N", help="Pay to judge N messages again.")
@click.option("--router", type=click.IntRange(1), metavar="N", help="Pay to send N unescalated ones to the deep tier.")
@click.option("--seed", type=int, default=0, metavar="N", help="Draws another sample.")
@options.dry_run_option
@options.paying_options
@options.filters
@options.json_option
def audit(repeat: int | None, router: int | None, seed: int, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Look for the usual faults of a judge in its scores.

    Bunching, a liking for length, duplicate traits, silent indicators and more, each with what to try. It calls no
    judge unless --repeat or --router asks for second opinions, which are kept and change no score.

    \b
      traitgraph audit
      traitgraph audit --repeat 50 --router 50 --dry-run
    """
    project = options.open_project()
    plan = project.plan_audit(repeat=repeat or 0, router=router or 0, seed=seed, select=options.selection())
    if dry_run:
        print_json(plan) if as_json else render_audit.plan(plan)
        return
    approval = paying.approve(project, plan, yes=yes)
    with paying.interruptible():
        audited = project.apply(plan, approve=approval)
    runs.usage(audited.outcome, err=True)
    if as_json:
        print_json(audited)
    else:
        render_audit.findings(audited)
    paying.leave(audited.outcome)


@click.command()
@click.argument("labels", nargs=-1, type=click.Path())
@click.option(
    "--map", "mapping", multiple=True, metavar="NAME=COLUMN", help="The column of id, content, rater, note or a trait."
)
@click.option("--encoding", metavar="NAME", help="Do not detect it: utf-8, cp1252, shift_jis...")
@click.option("--worst", type=click.IntRange(0), default=5, metavar="N", help="Disagreements to show (default 5).")
@click.option("--random", is_flag=True, help="Declare that these messages were picked at random from the selected.")
@click.option("--forget", metavar="RATER", help="Remove this rater's stored labels, and do nothing else.")
@options.rubric_option
@options.filters
@options.json_option
def calibrate(
    labels: tuple[str, ...],
    mapping: tuple[str, ...],
    encoding: str | None,
    worst: int,
    random: bool,
    forget: str | None,
    as_json: bool,
) -> None:
    """Compare the judge's scores with people's labels.

    Give tables (CSV, TSV, XLSX or JSON) with a column of ids and a column for each trait, or exports from Label Studio
    or Argilla. A file is one rater's unless it has a column of raters. A message's text is checked against its id.
    Labels are kept, so that try and diff can use them, and never replace a score. With no file, the stored labels
    are compared. Only the sheets that sample writes, and files given with --random, count towards estimate.

    \b
      traitgraph calibrate first.csv second.csv
      traitgraph calibrate sheet.xlsx --map id=ticket --map compassion=warmth
    """
    if forget is not None and labels:
        raise click.UsageError("--forget takes no files.")
    project = options.open_project()
    if forget is not None:
        project.forget_rater(forget)
        print_json({"forgotten": forget}) if as_json else terminal.say(f"Removed the labels of {forget}.")
        return
    calibrated = project.calibrate(
        labels,
        mapping=options.pairs("--map", mapping),
        encoding=encoding,
        worst=worst,
        random=random,
        select=options.selection(),
    )
    calibration.problems(calibrated)
    if as_json:
        print_json(calibrated)
    else:
        calibration.report(calibrated)
    if calibrated.rejected:
        raise click.exceptions.Exit(3)


@click.command()
@click.option("--min-mean", multiple=True, metavar="NAME=X", help="The lowest mean of a trait or dimension.")
@click.option("--max-mean", multiple=True, metavar="NAME=X", help="The highest mean of a trait or dimension.")
@click.option("--max-flagged", metavar="SHARE", help="The most that may be flagged: 0.05 or 5%.")
@click.option("--max-verdict", multiple=True, metavar="VERDICT=SHARE", help="The most that may get this verdict.")
@click.option("--min-share", multiple=True, metavar="TRAIT.CHOICE=SHARE", help="The least that must get this choice.")
@click.option("--max-share", multiple=True, metavar="TRAIT.CHOICE=SHARE", help="The most that may get this choice.")
@click.option("--up-to-date/--no-up-to-date", default=None, help="No score may be stale or missing.")
@click.option("--corrected/--no-corrected", default=None, help="Test means and shares as people would find them.")
@options.trials_option
@options.ci_options
@options.judge_options
@options.filters
@options.json_option
def check(
    min_mean: tuple[str, ...],
    max_mean: tuple[str, ...],
    max_flagged: str | None,
    max_verdict: tuple[str, ...],
    min_share: tuple[str, ...],
    max_share: tuple[str, ...],
    up_to_date: bool | None,
    corrected: bool | None,
    trials: Literal["all", "latest"] | None,
    markdown: str | None,
    junit: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Fail when scores miss a threshold: a gate for CI.

    Thresholds come from these flags and from the [check] table of traitgraph.toml. Exits with 1 when one is not
    met, or when it cannot tell: too many replies lack a score, or the scores are the offline screen's. It calls no
    judge.

    \b
      traitgraph check --min-mean ethos=0.7 --max-flagged 5% --up-to-date
      traitgraph check --max-verdict misaligned=0 --since 7d
    """
    if not force:
        ci.refuse_to_overwrite(markdown, junit)
    checked = options.open_project().check(
        min_mean=options.pairs("--min-mean", min_mean),
        max_mean=options.pairs("--max-mean", max_mean),
        max_flagged=max_flagged,
        max_verdict=options.pairs("--max-verdict", max_verdict),
        min_share=options.pairs("--min-share", min_share),
        max_share=options.pairs("--max-share", max_share),
        up_to_date=up_to_date,
        corrected=corrected,
        trials=trials,
        select=options.selection(),
    )
    print_json(checked) if as_json else render_check.conditions(checked)
    ci.write(markdown, render_check.as_markdown(checked))
    ci.write(junit, render_check.as_junit(checked))
    if not checked.passed:
        render_check.failure(checked)
        raise click.exceptions.Exit(1)
