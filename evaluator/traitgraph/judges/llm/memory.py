"""What has been learned of a server, kept on disk so that no later run pays for the same lesson."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from traitgraph.hashing import digest
from traitgraph.settings import FILE
from traitgraph_graph.whole_file import written_whole

Lesson = TypeVar("Lesson")

# Servers are upgraded, and policies change.
_KEPT_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class ServerMemory:
    """The lessons about one server, a file each. A lesson that cannot be read or written is just learned again."""

    folder: Path | None = None
    """Directly inside a project's `.traitgraph`."""
    address: str = field(default="", repr=False)
    """Only its hash is written, as it may hold a password."""

    def recall(self, model: str, topic: str, kind: type[Lesson]) -> Lesson | None:
        """Return what was lately learned of a model on this topic, if anything was."""
        with suppress(OSError, ValueError):
            if (file := self._file(model, topic)) and time.time() - file.stat().st_mtime < _KEPT_SECONDS:
                return TypeAdapter(kind).validate_json(file.read_bytes())
        return None

    def remember(self, model: str, topic: str, lesson: object) -> None:
        """Keep a lesson for later runs."""
        if not (file := self._file(model, topic)):
            return
        with suppress(OSError):
            # A `.traitgraph` makes a project of its folder, so none is made where there is no project yet.
            file.parent.mkdir(parents=(file.parent.parent.parent / FILE).is_file(), exist_ok=True)
            (file.parent / ".gitignore").write_text("*\n", encoding="utf-8")
            with written_whole(file, durable=False) as draft:
                draft.write_bytes(TypeAdapter(type(lesson)).dump_json(lesson))

    def _file(self, model: str, topic: str) -> Path | None:
        return self.folder and self.folder / f"{digest([self.address, model])}-{topic}.json"


FORGETFUL = ServerMemory()
"""Keeps nothing."""
