"""`sample`, `estimate`, `correct` and `compare`."""

from typing import Literal

import click

from traitgraph_cli import options
from traitgraph_cli.as_json import print_json
from traitgraph_cli.render import agents, ci, estimates, samples
from traitgraph_cli.render.words import answer, as_flags, count, short
from traitgraph_cli.terminal import line, notice, say


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--size", type=click.IntRange(1), default=100, metavar="N", help="Messages in all (default 100).")
@click.option("--by", metavar="agent|meta.KEY", help="Give each agent, or each value, an equal share.")
@click.option("--seed", type=int, metavar="N", help="Repeats a draw. By default each sample is a new one.")
@click.option("--raters", multiple=True, metavar="A,B", help="Share the messages out, in a file for each.")
@click.option("--overlap", type=click.IntRange(0), default=0, metavar="N", help="Messages that all raters get.")
@options.traits_option
@options.rubric_option
@options.filters
@options.json_option
def sample(
    file: str,
    size: int,
    by: str | None,
    seed: int | None,
    raters: tuple[str, ...],
    overlap: int,
    traits: tuple[str, ...],
    as_json: bool,
) -> None:
    """Draw messages at random, and write a page or a sheet to label.

    FILE ends in .html, for a web page that needs no server, or in .csv or .xlsx. It shows what the traits see, and
    neither a score nor an agent. Once calibrate has read the answers, estimate can say what people would find on
    all the messages.

    \b
      traitgraph sample labels.xlsx --size 100 --by agent
      traitgraph sample labels.html --raters ana,ben,cy --overlap 20
    """
    drawn = options.open_project().sample(
        file,
        size=size,
        by=by,
        seed=seed,
        traits=options.names(traits),
        raters=[name for word in raters for name in word.split(",")],
        overlap=overlap,
        select=options.selection(),
    )
    print_json(drawn) if as_json else samples.drawn(drawn, by, as_flags(options.given("settings")))


@click.command()
@click.option("--by", metavar="agent|meta.KEY", help="Estimate each agent or value, from its own labels.")
@options.rubric_option
@options.filters
@options.json_option
def estimate(by: str | None, as_json: bool) -> None:
    """Estimate the figures that people would find.

    The judge's mean, pass rate or shares, corrected by the labels of a random sample, with a 95% interval. Labels
    that are not from a sample are never used. It calls no judge.

    \b
      traitgraph estimate --by agent
    """
    found = options.open_project().estimate(by=by, select=options.selection())
    print_json(found) if as_json else estimates.report(found)


@click.command()
@click.argument("id")
@click.argument("scores", nargs=-1, required=True, metavar="TRAIT=VALUE...")
@click.option("--why", metavar="TEXT", help="The reason, which becomes the score's explanation.")
@click.option("--rater", metavar="NAME", help="Who says so.")
@options.rubric_option
@options.json_option
def correct(id: str, scores: tuple[str, ...], why: str | None, rater: str | None, as_json: bool) -> None:
    """Set a wrong score right by hand.

    VALUE is a number, pass or fail, a choice, or not_applicable. The correction outlasts edits of the wording, and
    only `rescore --replace-corrections` replaces it.

    \b
      traitgraph correct 3fa9c2 follows_policy=fail --why "No identity check."
    """
    done = options.open_project().correct(id, options.pairs("correct", scores), why=why, rater=rater)
    if as_json:
        print_json(done)
    else:
        for name, each in done.traits.items():
            before = "no score" if each.before is None else answer(each.before, each.type)
            say((short(done.id), "cyan"), f"  {name}: {before} → {answer(each.after, each.type)}")
        line(f"Run {done.run}. `traitgraph undo` puts the old scores back.")
    if done.overtaken:
        notice(f"Not set: {count(done.overtaken, 'score')} that another run had set in the meantime. Try again.")
        raise click.exceptions.Exit(3)


@click.command()
@click.argument("a")
@click.argument("b")
@click.option(
    "--pair-by",
    metavar="KEY",
    help="case, id, conversation, opening, prompt or meta.KEY. Default: the first that is shared.",
)
@click.option(
    "--cluster-by",
    default="case",
    metavar="KEY",
    help="What makes pairs move together: case (default), conversation, prompt, meta.KEY or none.",
)
@options.trials_option
@click.option("--fail-if-worse", is_flag=True, help="Exit with 1 if B is worse on any trait, or it cannot be told.")
@click.option("--top", type=click.IntRange(0), default=10, metavar="N", help="Pairs to list each way (default 10).")
@options.traits_option
@options.ci_options
@options.judge_options
@options.filters
@options.json_option
def compare(
    a: str,
    b: str,
    pair_by: str | None,
    cluster_by: str,
    trials: Literal["all", "latest"] | None,
    fail_if_worse: bool,
    top: int,
    traits: tuple[str, ...],
    markdown: str | None,
    junit: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Test agent B against agent A, reply by reply.

    Replies to the same case, id or prompt are paired, and those that got worse or better are listed with the judge's
    reasons. It calls no judge.

    \b
      traitgraph compare v1 v2
      traitgraph compare main candidate --fail-if-worse --markdown summary.md
    """
    if not force:
        ci.refuse_to_overwrite(markdown, junit)
    found = options.open_project().compare(
        a,
        b,
        traits=options.names(traits),
        pair_by=pair_by,
        cluster_by=cluster_by,
        trials=trials,
        top=top,
        select=options.selection(),
    )
    print_json(found) if as_json else agents.report(found)
    ci.write(markdown, agents.as_markdown(found))
    ci.write(junit, agents.as_junit(found))
    if fail_if_worse and not found.passed:
        agents.failure(found)
        raise click.exceptions.Exit(1)
