"""Make a report, and put it in its file whole or not at all."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from traitgraph.errors import InputError
from traitgraph.overwriting import opens_with, refuse_to_overwrite
from traitgraph.progress import OnProgress
from traitgraph.selection import Selection
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView
from traitgraph_graph.whole_file import written_whole

_OPENING = r"\s*<!doctype html>.*<title>Scores by the \S+ rubric, "


@dataclass(frozen=True, kw_only=True)
class Report:
    """A report that was written."""

    file: Path
    bytes: int
    messages: int
    embedded: int
    """How many messages' texts the page holds."""
    caveats: tuple[str, ...]


def write_report(
    view: StoreView,
    judges: JudgeChoice,
    file: Path,
    selection: Selection,
    embed: int,
    on_progress: OnProgress,
    *,
    force: bool,
) -> Report:
    """Write the page, with the texts of `embed` messages at most."""
    # Here, so that other commands do not wait for the template engine.
    from traitgraph.report.draw import draw
    from traitgraph.report.gather import gather

    if file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"a report is a web page, and {file} is not the name of one. End it in .html.")
    if embed < 0:
        raise InputError(f"a report cannot hold {embed} messages. Give 0 or more.")
    target = file.expanduser()
    if target.exists() and not target.is_file():
        raise InputError(f"{file} is there already, and is not a plain file.")
    if not force:
        refuse_to_overwrite(target, "a report", lambda file: opens_with(file, _OPENING))
    with ExitStack() as stack:
        try:
            # Begun first, so that a wrong path is reported before the long part.
            draft = stack.enter_context(written_whole(target))
        except OSError as error:
            raise InputError(f"{file} cannot be written: {error.strerror}.") from None
        contents = gather(view, judges, selection, embed, on_progress)
        with draft.open("w", encoding="utf-8", newline="\n") as page:
            page.writelines(draw(contents))
    return Report(
        file=file,
        bytes=target.stat().st_size,
        messages=contents.messages,
        embedded=len(contents.samples),
        caveats=(*contents.biases, *contents.caveats),
    )
