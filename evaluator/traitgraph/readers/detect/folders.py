"""Chooses which files of a folder or archive are input."""

import os
import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from traitgraph.errors import InputError
from traitgraph.readers.detect.detection import LINES_SUFFIXES, PROSE_SUFFIXES, TABLE_SUFFIXES

_DATA_SUFFIXES = (*TABLE_SUFFIXES, *LINES_SUFFIXES, ".json", ".xlsx", ".xlsm", ".parquet", ".eval", ".zip")
_ABOUT_THE_FOLDER = re.compile(r"(?i)readme|licen[cs]e|changelog|notice|requirements")
# Claude Code keeps these beside its transcripts. They are text, but no agent's replies.
_NOT_REPLIES = {"tool-results", "memory"}
_CONVERSATIONS = re.compile(r"conversations[-_0-9]*\.json")
# The other files of a ChatGPT or claude.ai export, some of which have a `content` key.
_BESIDE_CONVERSATIONS = re.compile(
    r"(users?|user_settings|projects|memories|message_feedback|model_comparisons|shared_conversations|group_chats"
    r"|shopping|sora|export_manifest)\.json|file[-_].*"
)


def suffix_of(name: str) -> str:
    """Return the extension, in lower case and under any `.gz`. The digits of `reply.1` or `model-4.5` are none."""
    suffix = PurePosixPath(name.lower().removesuffix(".gz")).suffix
    return suffix if suffix[1:2].isalpha() else ""


def is_hidden(name: str) -> bool:
    """Return whether a file or folder is one that the system or a program keeps for itself."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "__pycache__", "node_modules")


def files_under(folder: Path) -> list[str]:
    """Return the relative names of the files under a folder, in an order that is the same on every machine.

    Links to folders are not followed.
    """

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.")

    names = []
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not is_hidden(name)]
        names += [path.relative_to(folder).as_posix() for name in files if (path := Path(parent, name)).is_file()]
    return sorted(names)


def choose(names: Collection[str], wanted_format: str | None) -> tuple[list[str], list[str]]:
    """Return the files to read, and those to pass over. Hidden files are in neither."""
    paths = {name: PurePosixPath(name) for name in names}
    exports = {path.parent for path in paths.values() if _CONVERSATIONS.fullmatch(path.name)}
    chosen: list[str] = []
    passed_over: list[str] = []
    for name, path in paths.items():
        if any(is_hidden(part) for part in path.parts if part != ".."):
            continue
        suffix = suffix_of(name)
        if path.parent in exports and _BESIDE_CONVERSATIONS.fullmatch(path.name):
            is_input = False
        elif suffix in PROSE_SUFFIXES or not suffix:
            is_aside = _ABOUT_THE_FOLDER.fullmatch(path.stem) or _NOT_REPLIES.intersection(path.parts[:-1])
            is_input = not is_aside and (wanted_format == "text" or (bool(suffix) and wanted_format is None))
        else:
            is_input = suffix in _DATA_SUFFIXES and wanted_format != "text"
        (chosen if is_input else passed_over).append(name)
    return chosen, passed_over
