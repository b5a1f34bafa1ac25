"""The "Next:" line. A command prints one only where its result leaves a step to take, and never under `--json`."""

from traitgraph_cli.terminal import line


def suggest(command: str, purpose: str | None = None) -> None:
    """Name the command to run next, on one line so that it can be copied."""
    line("Next: ", (f"traitgraph {command}", "bold"), f"  ({purpose})" if purpose else "")
