"""Options that several commands share, and the `Project` and `Selection` that they add up to."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any, TypeVar

import click

from traitgraph_cli import terminal

if TYPE_CHECKING:
    from traitgraph import Project, Selection

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(readable=False)
"""Checks nothing, and has the shell complete file names."""
_AGO = {"h": "hours", "d": "days", "w": "weeks"}


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _kept(group: str, *names: str, **attributes: Any) -> Callable[[F], F]:
    """Make an option whose value skips the command, and waits in the context for `open_project` or `selection`."""

    def keep(context: click.Context, option: click.Parameter, value: object) -> None:
        context.meta.setdefault(group, {})[option.name] = value

    return click.option(*names, expose_value=False, callback=keep, **attributes)


def given(group: str) -> dict[str, Any]:
    kept: dict[str, Any] = click.get_current_context().meta.get(group, {})
    return {name: value for name, value in kept.items() if value is not None}


def lasting_settings() -> dict[str, Any]:
    """Return the settings that were given as flags, and that the next command will need too."""
    return {name: value for name, value in given("settings").items() if name not in ("max_cost", "concurrency")}


def open_project() -> "Project":
    """Closed when the command ends."""
    from traitgraph import Project

    return click.get_current_context().with_resource(Project(on_progress=terminal.progress, **given("settings")))


def selection() -> "Selection":
    from traitgraph import Selection

    return Selection(**given("filters"))


def reading() -> dict[str, Any]:
    """Return the keyword arguments of `Project.plan_ingest` that say how files are read."""
    chosen = given("reading")
    return chosen | {"mapping": pairs("--map", chosen["mapping"]), "set": pairs("--set", chosen["set"])}


def pairs(flag: str, words: tuple[str, ...]) -> dict[str, str]:
    for word in words:
        if "=" not in word:
            raise click.UsageError(f'{flag} takes NAME=VALUE, not "{terminal.harmless(word)}".')
    return dict(word.split("=", 1) for word in words)


def names(words: tuple[str, ...]) -> list[str]:
    """Return the names in a repeated, comma-separated `--traits`. An empty one must not come to mean all."""
    found = [name.strip() for word in words for name in word.split(",") if name.strip()]
    if words and not found:
        raise click.UsageError("--traits names nothing.")
    return found


def _moment(text: str) -> datetime:
    if ago := re.fullmatch(r"(\d{1,4})([hdw])", text):
        return datetime.now(UTC) - timedelta(**{_AGO[ago[2]]: int(ago[1])})
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a time like 2026-03-01, 2026-03-01T14:00 or 7d.") from None


def complete_traits(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    """Complete a trait's name from the rubric's files alone: pressing Tab must not start a server."""
    from traitgraph import InputError, Project

    try:
        known = Project(**context.meta.get("settings", {})).trait_names()
    except InputError:
        return []
    before, comma, last = typed.rpartition(",")
    return [before + comma + name for name in known if name.startswith(last)]


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
force_option = click.option("--force", is_flag=True, help="Replace a file that this command did not write.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the plan and its cost, and change nothing.")
rubric_option = _kept(
    "settings", "--rubric", type=PATH, metavar="PATH|NAME", help="A file, a folder, character or ergonomics."
)

traits_option = click.option(
    "--traits",
    multiple=True,
    metavar="NAMES",
    shell_complete=complete_traits,
    help="Only these traits and dimensions, comma-separated.",
)
ci_options = together(
    click.option(
        "--markdown", type=PATH, metavar="FILE", help="Also write the result as Markdown, for a pull request."
    ),
    click.option("--junit", type=PATH, metavar="FILE", help="Also write the result as JUnit XML."),
    force_option,
)

judge_options = together(
    rubric_option,
    _kept(
        "settings",
        "--judge",
        type=click.Choice(["auto", "claude", "openai", "offline", "none"]),
        help="auto is the judge that the store keeps, else claude. openai is any compatible server.",
    ),
    _kept("settings", "--cloud", type=click.Choice(["bedrock", "vertex"]), help="Call Claude through this cloud."),
    _kept("settings", "--model", metavar="ID", help="The standard tier's model."),
    _kept("settings", "--deep-model", metavar="ID", help="The model that writes the deep tier's assessment."),
    _kept(
        "settings",
        "--effort",
        type=click.Choice(["low", "medium", "high", "xhigh", "max"]),
        help="How much the model thinks. Scores made with another effort are stale.",
    ),
    _kept("settings", "--temperature", type=click.FloatRange(0, 2), metavar="T", help="For --judge openai."),
)
"""What a fingerprint depends on. A command that calls no judge takes these to tell which scores are stale."""
tier_option = _kept(
    "settings", "--tier", type=click.Choice(["auto", "standard", "deep"]), help="auto goes deep on hard cases only."
)
"""Makes no score stale, so it is only for commands that call a judge or price its calls."""
paying_options = together(
    judge_options,
    tier_option,
    _kept("settings", "--concurrency", type=click.IntRange(1, 512), metavar="N", help="Calls at once (default 16)."),
    _kept("settings", "--max-cost", type=click.FloatRange(0), metavar="USD", help="A hard ceiling on the run's cost."),
    _kept("settings", "--allow-code", is_flag=True, default=None, help="Let the rubric's Python checks run."),
    yes_option,
)
timeout_option = _kept(
    "settings",
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="The time allowed for one call (default 600).",
)
sample_option = click.option("--sample", metavar="RATE", help="Judge only this share of the conversations, such as 5%.")
agent_and_time_filters = together(
    _kept("filters", "--agent", metavar="NAME", help="Only this agent's messages."),
    _kept("filters", "--since", type=_moment, metavar="TIME", help="Only messages from this date on, or 12h, 7d, 2w."),
)
input_filters = together(
    agent_and_time_filters,
    _kept("filters", "--limit", type=click.IntRange(1), metavar="N", help="At most this many messages."),
)
filters = together(
    input_filters,
    _kept("filters", "--where", metavar="CYPHER", help="Only messages `e` for which this holds: e.trait_virtue < 0.5"),
)
reading_options = together(
    _kept("reading", "--format", metavar="NAME", help="Do not detect it: csv, jsonl, text, claude-code, otlp..."),
    _kept(
        "reading",
        "--map",
        "mapping",
        multiple=True,
        metavar="ROLE=COLUMN",
        help="Which column holds the content, prompt, agent, id, time, conversation, case, evidence, speaker, "
        "reference, history or system prompt (system=).",
    ),
    _kept(
        "reading",
        "--set",
        multiple=True,
        metavar="KEY=VALUE",
        help="agent=NAME or meta.KEY=VALUE, for every message. It replaces the file's own.",
    ),
    _kept("reading", "--actions", is_flag=True, help="Make a turn that only calls tools a message too."),
    _kept("reading", "--no-context", is_flag=True, help="Leave out system prompts, history, tools and references."),
    _kept("reading", "--keep-secrets", is_flag=True, help="Do not replace keys, tokens and passwords."),
    _kept("reading", "--final-only", is_flag=True, help="Keep only the last message of each turn."),
    _kept("reading", "--subagents", is_flag=True, help="Include subagents' messages."),
    _kept("reading", "--encoding", metavar="NAME", help="Do not detect it: utf-8, cp1252, shift_jis..."),
    _kept("reading", "--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read a date like 03/04/2026."),
)


trials_option = click.option(
    "--trials",
    type=click.Choice(["all", "latest"]),
    help="Which replies count where an agent has answered the same case in several ingests.",
)
