"""`discover`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from traitgraph import InputError
from traitgraph_cli import options, paying
from traitgraph_cli.as_json import print_json
from traitgraph_cli.next_steps import suggest
from traitgraph_cli.render import discovery, runs
from traitgraph_cli.render.words import as_flags, listed
from traitgraph_cli.terminal import say

if TYPE_CHECKING:
    from traitgraph import Project

_FILE_ENDINGS = (".txt", ".md")


@click.command()
@click.argument("modes", nargs=-1, metavar="[MODE]...")
@click.option("--size", type=click.IntRange(1), default=100, metavar="N", help="Conversations to read (default 100).")
@click.option("--seed", type=int, default=0, metavar="N", help="Chooses another sample.")
@click.option("--about", metavar="TEXT|FILE", help="What the product is for, and what counts as bad. It is remembered.")
@click.option("--adopt", is_flag=True, help="Write these modes into the rubric as traits, or start one.")
@click.option("--rename", multiple=True, metavar="MODE=NAME", help="Give a mode another name.")
@click.option("--merge", multiple=True, metavar="MODE=INTO", help="Make two modes one.")
@click.option("--dismiss", multiple=True, metavar="MODE", help="Hide a mode, in later runs too.")
@click.option("--batch", is_flag=True, help="Read through Message Batches, at half the price. Run it again to collect.")
@click.option("--wait", is_flag=True, help="With --batch: stay until the answers are in.")
@options.dry_run_option
@options.paying_options
@options.filters
@options.json_option
def discover(
    modes: tuple[str, ...],
    size: int,
    seed: int,
    about: str | None,
    adopt: bool,
    rename: tuple[str, ...],
    merge: tuple[str, ...],
    dismiss: tuple[str, ...],
    batch: bool,
    wait: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Find out what goes wrong, with no rubric.

    Reads a random sample of whole conversations, notes the problems in each, and groups the notes into failure modes.
    No score changes, and a later run reads only what is new. Adopting or editing a mode calls no judge.

    \b
      traitgraph discover --about "Books flights. A wrong booking is the worst."
      traitgraph discover --adopt skips_confirmation
    """
    edits = bool(rename or merge or dismiss)
    if modes and not adopt:
        raise click.UsageError("Name modes only with --adopt. To read some of the messages, use the filters.")
    if (adopt or edits) and dry_run:
        raise click.UsageError("--dry-run is for reading. Adopting or editing a mode costs nothing.")
    if wait and not batch:
        raise click.UsageError("--wait goes with --batch.")
    project = options.open_project()
    if edits:
        left = project.edit_modes(
            rename=options.pairs("--rename", rename),
            merge=options.pairs("--merge", merge),
            dismiss=options.names(dismiss),
        )
        if not adopt:
            print_json({"modes": left}) if as_json else discovery.modes(left)
            return
    if adopt:
        adopted = project.adopt(options.names(modes))
        if as_json:
            print_json(adopted)
            return
        verb = "Started the rubric" if adopted.is_new_rubric else "Added to"
        say(f"{verb} {adopted.file}: {listed(adopted.traits)}. A conversation passes if it is free of the fault.")
        flags = as_flags(options.lasting_settings())
        suggest(f"rescore --dry-run{flags}", "prices counting them across the store")
        return
    plan = project.plan_discovery(size=size, seed=seed, about=_text_of(about), batch=batch, select=options.selection())
    if dry_run:
        print_json(plan) if as_json else runs.forecast(plan)
        return
    approval = paying.approve(project, plan, yes=yes)
    with paying.interruptible(unit="conversation"):
        found = project.apply(plan, wait=wait, approve=approval)
    runs.usage(found.outcome, err=True)
    print_json(found) if as_json else discovery.report(found, _trait_names(project))
    paying.leave(found.outcome, unit="conversation")


def _trait_names(project: "Project") -> list[str]:
    from traitgraph import InputError

    try:
        return project.trait_names()
    except InputError:
        # `discover` needs no rubric, so a broken one must not hide what was paid for.
        return []


def _text_of(about: str | None) -> str | None:
    """Return the text of the file that `--about` names, or else what was typed."""
    if not about:
        return about
    is_a_path = not any(map(str.isspace, about)) and about.endswith(_FILE_ENDINGS)
    if not (is_a_path or os.path.isfile(about)):  # noqa: PTH113 - a long sentence makes Path raise
        return about
    try:
        return Path(about).expanduser().read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"--about: {about} cannot be read as UTF-8 text: {error}.") from None
