"""Make a report, and put it in its file whole or not at all."""

import os
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path

from traitgraph.errors import InputError
from traitgraph.selection import Selection
from traitgraph.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Report:
    file: Path
    bytes: int
    messages: int
    embedded: int
    """How many messages' texts the page holds."""
    caveats: tuple[str, ...]


def write_report(workspace: Workspace, file: Path, selection: Selection, embed: int) -> Report:
    # Here, so that other commands do not wait for the template engine.
    from traitgraph.report.draw import draw
    from traitgraph.report.gather import gather

    if file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"a report is a web page, and {file} is not the name of one. End it in .html.")
    if embed < 0:
        raise InputError(f"a report cannot hold {embed} messages. Give 0 or more.")
    target = file.expanduser().resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{file} is there already, and is not a plain file.")
    draft = target.with_name(f".traitgraph-{secrets.token_hex(6)}.part")
    try:
        # Opened first, so that a wrong path is reported before the long part.
        page = draft.open("x", encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}.") from None
    try:
        with page:
            if target.exists():
                shutil.copymode(target, draft)
            contents = gather(workspace, selection, embed)
            page.writelines(draw(contents))
            page.flush()
            os.fsync(page.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    return Report(
        file=file,
        bytes=target.stat().st_size,
        messages=contents.messages,
        embedded=len(contents.samples),
        caveats=tuple(contents.caveats),
    )
