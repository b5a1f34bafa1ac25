"""Reads what is new in a watched source, and says where the next pass is to start."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from traitgraph.errors import InputError, ServiceError
from traitgraph.intake.counts import filtered
from traitgraph.intake.joining import joined_to_stored
from traitgraph.intake.pulling import ServiceCursor, ServicePull
from traitgraph.intake.staging import StagedMessages
from traitgraph.readers import ReadItem, ReadOptions, read
from traitgraph.runs.ingest import stage, with_scales
from traitgraph.scoring.context import RunContext
from traitgraph.selection import Selection
from traitgraph.services.registry import is_service
from traitgraph.store.watches import StoredWatch
from traitgraph.watching.growing_files import FilesCursor, GrowingFiles
from traitgraph.workspace.view import StoreView

_ATTEMPTS = 3


class WhatIsNew(NamedTuple):
    """A pass's input."""

    staged: StagedMessages
    cursor: str | None
    """`None` if it is not to move."""
    problem: str | None = None
    """Why the service could not be read."""


def name_of(source: str, root: Path) -> str:
    """Return the one name of a source, however its path was typed."""
    if is_service(source):
        return source
    if source == "-" or "://" in source or not source.strip() or "\0" in source:
        raise InputError(
            f'watch takes a file, a folder, phoenix://PROJECT, langfuse:// or mlflow://EXPERIMENT; not "{source}".'
        )
    # A link that is moved to each new log stays one source.
    path = Path(os.path.abspath(Path(source).expanduser()))  # noqa: PTH100
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def read_new(
    source: str, watch: StoredWatch, options: ReadOptions, selection: Selection, view: StoreView, context: RunContext
) -> WhatIsNew:
    """Read what a source has gained since the watch's cursor."""
    options = with_scales(view, options)

    def staged(items: Iterable[ReadItem]) -> StagedMessages:
        store = view.existing_store if watch.passes else None
        return stage(view, joined_to_stored(filtered(items, selection), store, watch.source), context.on_progress)

    if is_service(source):
        as_json = TypeAdapter(ServiceCursor)
        pull = ServicePull(source, context.settings, as_json.validate_json(watch.cursor or "{}"), selection.since_utc)
        try:
            found = staged(read([pull.records()], replace(options, takes_trace=pull.takes)))
        except ServiceError as error:
            if not watch.passes:
                raise
            return WhatIsNew(staged([]), None, str(error))
        found.intake.waiting_traces = pull.waiting
        return WhatIsNew(found, as_json.dump_json(pull.cursor).decode())
    files_as_json = TypeAdapter(FilesCursor)
    for _ in range(_ATTEMPTS):
        files = GrowingFiles(source, files_as_json.validate_json(watch.cursor or "{}"), options.format)
        try:
            found = staged(map(files.noting, read(files.parts(), replace(options, takes_trace=files.takes))))
        except (InputError, FileNotFoundError):
            if not files.have_moved():
                raise
        if not files.have_moved():
            found.intake.waiting_traces = files.waiting
            return WhatIsNew(found, files_as_json.dump_json(files.cursor).decode())
    raise InputError(f"{source} is replaced faster than it can be read. Nothing was done.")
