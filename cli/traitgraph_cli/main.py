"""The entry points: which commands there are, and how an error becomes an exit code."""

import atexit
import gc
import sys
from importlib import import_module

import click

from traitgraph import TraitgraphError
from traitgraph_cli import failing, signals, terminal

_SECTIONS = {
    "Get started": {"demo": "demo", "init": "rubric", "ingest": "scoring", "discover": "discover"},
    "Read the results": {"review": "review", "query": "query", "show": "messages", "report": "report", "deep": "deep"},
    "Check the judge": {"sample": "numbers", "calibrate": "quality", "correct": "numbers", "audit": "quality"},
    "Improve the rubric": {
        "status": "status",
        "try": "trial",
        "tune": "tune",
        "rescore": "scoring",
        "lint": "rubric",
        "test": "rubric",
    },
    "Measure an agent, and gate it in CI": {
        "estimate": "numbers",
        "compare": "numbers",
        "replay": "replay",
        "check": "quality",
    },
    "Watch production": {"watch": "watch"},
    "Look back, or go back": {"runs": "history", "diff": "history", "undo": "history"},
    "Manage your data": {"export": "messages", "redact": "messages", "delete": "messages", "db": "db"},
}
_MODULES = {name: module for section in _SECTIONS.values() for name, module in section.items()}


class _Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        members = vars(import_module(f"traitgraph_cli.commands.{_MODULES[cmd_name]}")).values()
        return next(each for each in members if isinstance(each, click.Command) and each.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        failing.note_arguments(ctx, args)
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            raise click.NoSuchCommand(args[0], possibilities=list(_MODULES), ctx=ctx)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _SECTIONS.items():
            commands = (self.get_command(ctx, name) for name in names)
            with formatter.section(title):
                formatter.write_dl([(f"{each.name:<9}", each.get_short_help_str(66)) for each in commands if each])

    def invoke(self, ctx: click.Context) -> None:
        try:
            with terminal.attached():
                try:
                    super().invoke(ctx)
                except click.exceptions.Exit as ending:
                    if ending.exit_code:
                        failing.describe_an_early_end(ctx, ending.exit_code)
                        raise
        except click.UsageError as error:
            failing.describe(ctx, "usage", error.format_message())
            raise
        except BrokenPipeError:
            # Only streamed rows get here: their reader has all that it wants.
            terminal.abandon(sys.stdout)
            ctx.exit(0)
        except (TraitgraphError, OSError) as error:
            failing.fail(ctx, error)
        except (KeyboardInterrupt, click.Abort):
            terminal.notice("Interrupted.")
            failing.describe_an_early_end(ctx, 130)
            ctx.exit(130)


@click.group(cls=_Program, name="traitgraph", context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="traitgraph", prog_name="traitgraph")
def program() -> None:
    """Score AI-agent messages with an LLM judge, keep the scores in Neo4j, and re-score only what an edit touched.

    New here? Run `traitgraph demo`. Options come after the command: `traitgraph COMMAND --help` lists them.
    """


def main(*first: str) -> None:
    # By default the collector takes a quarter of a short command's time, walking what the imports made.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    with signals.like_ctrl_c():
        program.main([*first, *sys.argv[1:]], prog_name="traitgraph")


def ingest() -> None:
    main("ingest")


def rescore() -> None:
    main("rescore")
