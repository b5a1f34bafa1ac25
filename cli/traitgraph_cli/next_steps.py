"""Every command ends by naming the likely next step: its own choice if it makes one, else the usual one from here."""

import click

from traitgraph_cli.render.words import as_flags
from traitgraph_cli.terminal import Part, line

USUAL = {
    "init": ("status", "shows what an edit makes stale"),
    "ingest": ("status", "shows what is scored"),
    "discover": ("show ID --conversation", "shows a conversation with its notes"),
    "status": ("review", "shows the messages beside their scores"),
    "try": ("status", "shows what is stale"),
    "rescore": ("report scores.html", "draws the scores"),
    "lint": ("test", "runs the rubric's cases through the judge"),
    "test": ("ingest FILE", "scores your messages"),
    "audit": ("sample labels.xlsx", "starts measuring the judge against people"),
    "sample": ("calibrate", "reads the sheet back"),
    "calibrate": ("sample labels.xlsx", "draws the random sample that an estimate needs"),
    "tune": ("review", "lets you label more messages, which a clearer result needs"),
    "correct": ("show ID", "shows a message's scores and their history"),
    "estimate": ("check --corrected --min-mean TRAIT=X", "holds a figure to a threshold"),
    "compare": ("show ID", "shows one of the replies in full"),
    "replay": ("review", "shows the old and the new turns side by side"),
    "watch": ("review", "shows each trait by day, under Trends"),
    "check": ("report scores.html", "draws the scores"),
    "runs": ("diff RUN", "shows what a run changed"),
    "diff": ("undo RUN", "puts the old scores back"),
    "undo": ("status", "shows what is stale now"),
    "show": ("correct ID TRAIT=VALUE", "sets a wrong score right"),
    "query": ("show ID", "shows a message or a conversation in full, and query --list has more questions"),
    "report": ("review", "lets you read, label and correct every message"),
    "deep": ("deep --batch PATH", "checks all the replies in a file or folder"),
    "export": ("ingest FILE", "reads an export into another store"),
    "redact": ("db backup FILE", "makes a copy without them, to take the place of older ones"),
    "delete": ("status", "shows what is left"),
    "db start": ("db env", "prints what another client needs"),
    "db stop": ("status", "starts it again, as any command does"),
    "db status": ("db backup FILE", "saves a copy of the store"),
    "db env": ("db start", "keeps the server running for other clients"),
    "db migrate": ("status", "shows what is scored"),
    "db unpin": ("status", "shows what is stale"),
    "db backup": ("db restore FILE", "brings the copy back"),
    "db restore": ("status", "shows what is scored"),
}
"""By command: what to run next, and what that does."""

_TAKE_A_RUBRIC = ("status", "review", "report", "test", "ingest", "sample", "calibrate", "show", "check", "correct")
_RUNNING, _SUGGESTED = "next_steps.running", "next_steps.suggested"


def note_command(context: click.Context, _option: click.Parameter, value: object) -> object:
    """Remember which command is running, so that its options can be looked at once it is over."""
    context.meta[_RUNNING] = context
    return value


def suggest(*parts: Part, err: bool = False) -> None:
    """Print a line that names the next step, in place of the usual one."""
    click.get_current_context().meta[_SUGGESTED] = True
    line(*parts, err=err)


def suggest_the_usual(context: click.Context) -> None:
    """Name the usual next step on stderr, unless the command has named one or has printed for a program to read."""
    running: click.Context | None = context.meta.get(_RUNNING)
    if running is None or _SUGGESTED in context.meta or running.params.get("as_json", True):
        return
    if running.params.get("as_csv"):
        return
    if running.params.get("dry_run"):
        line("Next: the same command without --dry-run", err=True)
    elif usual := USUAL.get(running.command_path.partition(" ")[2]):
        command, purpose = usual
        rubric = context.meta.get("settings", {}).get("rubric")
        flags = as_flags({"rubric": rubric}) if rubric and command.split()[0] in _TAKE_A_RUBRIC else ""
        line("Next: ", (f"traitgraph {command}{flags}", "bold"), f"  ({purpose})", err=True)
