"""Tells a correction, which comes from a value's own source, from a clash between two sources."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from traitgraph.context import Context
from traitgraph.intake.counts import Intake
from traitgraph.message import Message, MissingReply
from traitgraph.readers import ReadItem
from traitgraph.services.registry import is_service
from traitgraph.store.properties import META

_CLASHES_NAMED = 5
_EXPORT = "an export"

UNNAMED_SOURCES = ("python", "stdin")
"""What stands for the source of dicts and of standard input. One input of either is not the last one again."""


def count_clash(intake: Intake, new: Message, old: Message, origins: Mapping[str, str], root: Path) -> bool:
    """Count a message that contradicts what another source has said of it, and say whether this is one.

    `origins` has the source of each of the old values that did not come with the message.
    """
    earlier = _values(old)
    contradicted = [name for name, value in _values(new).items() if earlier.get(name, value) != value]
    if len(new.content) > len(old.content) and (new.is_exported or not new.content.startswith(old.content)):
        contradicted.append("content")
    sources = {name: origins.get(name, old.source) for name in contradicted}
    named = [
        f"{name} in {_speaker(new)}, against {source}"
        for name, source in sources.items()
        if not _is_same(source, _speaker(new), root)
    ]
    intake.clashing += bool(named)
    intake.clashes = tuple(dict.fromkeys([*intake.clashes, *named]))[:_CLASHES_NAMED]
    return bool(named)


def new_origins(new: Message, old: Message, origins: Mapping[str, str]) -> dict[str, str]:
    """Return, for each value that a message brings or changes, its source, unless that is on record already."""
    earlier = _values(old)
    changed = (name for name, value in _values(new).items() if earlier.get(name) != value)
    source = _speaker(new)
    return {name: source for name in changed if source and source != origins.get(name, old.source)}


def named_from(root: Path, items: Iterable[ReadItem]) -> Iterator[ReadItem]:
    """Name the source of each message and gap from the project's folder, so that two files never share a name."""
    is_elsewhere = Path.cwd() != root
    for item in items:
        if is_elsewhere and isinstance(item, Message | MissingReply) and item.source:
            yield replace(item, source=stored_name(item.source, root))
        else:
            yield item


def stored_name(source: str, root: Path) -> str:
    """Return the name under which a file's messages are stored."""
    here = Path.cwd()
    return os.path.relpath(here / source, root) if here != root and _is_relative(source) else source


def _is_relative(source: str) -> bool:
    return source not in UNNAMED_SOURCES and source[0] not in "/~" and not is_service(source)


def _speaker(message: Message) -> str | None:
    """Return who says this of the message. An exported row names its first file, but may have been edited since."""
    return _EXPORT if message.is_exported else message.source


def _values(message: Message) -> dict[str, object]:
    """Return, by name, what a source says of a message besides its own words and its turns."""
    context = message.context or Context()
    # A digest of calls only repeats turns, of which a later copy of a log may have more.
    evidence = None if context.before and context.before.recent_tools_hash else message.evidence
    values = {"reference": context.reference, "system": context.system, "evidence": evidence}
    return META.keyed(message.meta) | {name: value for name, value in values.items() if value}


def _is_same(source: str | None, other: str | None, root: Path) -> bool:
    """Say whether two sources are one, however its path was typed. Standard input may be anything."""
    if source is None or other is None:
        return True
    one, another = (os.path.realpath(root / os.path.expanduser(each.replace("\0", ""))) for each in (source, other))  # noqa: PTH111
    return one == another and source != "stdin"
