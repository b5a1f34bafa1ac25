"""What reading a file gives besides messages, and the ways in which it can fail."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from typing import TypeAlias

from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.message import Message, MissingReply, RecordKey
from traitgraph.readers.values.gaps import Gaps
from traitgraph.readers.values.options import CONTEXT_ROLES, ReadOptions
from traitgraph.readers.values.scratch import Scratch
from traitgraph.redaction import without_secrets
from traitgraph.redactor import Redactor
from traitgraph.scratch import ScratchSet

_SCANNED_FOR_A_QUOTE = 5000
_NOTICES_OF_A_KIND = 5


@dataclass(frozen=True)
class Rejected:
    """A row, line or conversation that could not be read. The rest of its file was."""

    source: str
    where: str
    cause: str


@dataclass(frozen=True)
class FileRead:
    """A summary of one file: its format, columns, count of messages and notices.

    It comes after the last message of each file, also when there was none.
    """

    source: str
    format: str
    mapping: Mapping[str, str]
    messages: int
    notices: tuple[str, ...]
    redacted: int = 0
    """The number of different secrets that were replaced, however often each occurs."""
    gaps: int = 0
    """The number of empty replies and crashed trials."""


@dataclass(slots=True)
class Record:
    """One row or JSON value, and its place in the file."""

    where: str
    value: object


MessageOrRejection: TypeAlias = Message | Rejected
"""What the reader of one format yields."""

ReadItem: TypeAlias = Message | MissingReply | Rejected | FileRead
"""What `read` yields."""


class BadRecord(Exception):
    """An error in one record. Its text is the cause, for a `Rejected`."""


class UnknownFormat(InputError):
    """An error for a file that holds no messages in any known form.

    It stops the command if the file was named. In a folder, the file is passed over.
    """


@dataclass
class Reading:
    """The reading of one file: readers note here what they found out about it."""

    source: str
    options: ReadOptions
    format: str = "empty"
    mapping: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    notices_by_kind: Counter[str] = field(default_factory=Counter)
    actions_left_out: int = 0
    """The turns that only call tools, and were not made messages."""
    named_agent: str | None = None
    """The name that `--set agent` gives, fit to be stored."""
    roles_filled: set[str] = field(default_factory=set)
    """The roles for which a column or key has given a value that was used."""
    scratch: Scratch = field(default_factory=Scratch)
    """Shared by all the files of one input."""
    number: int = 0
    """The file's place in the input."""
    holds_spans: bool = False
    """Whether its messages are known only when all the input has been read."""
    latest_span: int = 0
    """When the latest of its spans started, in nanoseconds."""
    held_back: Callable[[], Iterable[Message]] | None = None
    """Gives the messages that must wait for the rest of the input, as a fork waits for the session that it copies."""
    where: str = "whole file"
    """The place of the record that is being read."""
    records: int = 0

    @cached_property
    def gaps(self) -> Gaps:
        """The file's empty replies and crashed trials."""
        return Gaps(self.scratch, self.number, self.redactor)

    @cached_property
    def redactor(self) -> Redactor:
        """What replaces and counts the file's secrets."""
        return Redactor(all_secrets=not self.options.keep_secrets)

    @cached_property
    def responses(self) -> ScratchSet:
        """In a log of requests, the ids of the responses so far."""
        return ScratchSet()

    def new_record(self, *, has_id: bool) -> RecordKey:
        """Return the key of the file's next row or conversation."""
        self.records += 1
        return RecordKey(self.number, str(self.records), has_id)

    def record_of_rows(self, conversation: str | None, trial: str | None) -> RecordKey:
        """Return the key that a table's rows share when they are one trial of one conversation."""
        return RecordKey(self.number, _name_of_rows(conversation, trial), has_id=True)

    def takes_subagents(self) -> bool:
        """Return whether a subagent's message that has been found is wanted, and give notice if it is not."""
        if not self.options.subagents:
            self.notice("subagents' messages were left out; --subagents includes them")
        return self.options.subagents

    def agent(self, in_file: str | None) -> str | None:
        """Return a message's agent: the one that `--set agent` names, or else the file's own."""
        if self.named_agent and in_file and in_file != self.named_agent:
            self.notice("--set agent replaces the agent or model that the file names")
        return self.named_agent or in_file

    def notice(self, text: str) -> None:
        """Note something to tell the user about the file, once however often it is found."""
        if text not in self.notices:
            self.notices.append(text)

    def notice_of_kind(self, kind: str, text: str) -> None:
        """Give a notice that quotes the file, unless there are several of its kind already."""
        if text not in self.notices and self.notices_by_kind[kind] < _NOTICES_OF_A_KIND:
            self.notices_by_kind[kind] += 1
            self.notices.append(text)

    def reject(self, where: str, cause: object) -> Rejected:
        """Return the `Rejected` for a place in this file."""
        return Rejected(self.source, where, without_secrets(str(cause)))

    def finished(self, messages: int) -> FileRead:
        """Return the summary of the file, once it has been read."""
        self.notices += self.gaps.notices()
        if count := self.actions_left_out:
            turns = "1 turn only calls tools, and gets" if count == 1 else f"{count:,} turns only call tools, and get"
            self.notice(f"{turns} no score; --actions makes a message of each such turn")
        for role, column in self.options.mapping.items():
            if column and role in CONTEXT_ROLES and self.options.no_context:
                self.notice(f"--map {role} has no effect under --no-context")
            elif column and messages and role not in self.roles_filled:
                self.notice(
                    f"--map {role} has no effect: no message of this {self.format} file takes it from {quoted(column)}"
                )
        if redacted := self.redactor.count:
            secrets = "1 secret was" if redacted == 1 else f"{redacted:,} secrets were"
            self.notice(f"{secrets} replaced by a stand-in that says REDACTED; --keep-secrets turns this off")
        return FileRead(self.source, self.format, self.mapping, messages, tuple(self.notices), redacted, len(self.gaps))


@lru_cache(maxsize=1024)
def _name_of_rows(conversation: str | None, trial: str | None) -> str:
    return digest([conversation, trial])


def map_flag(role: str, column: str) -> str:
    """Return the flag that maps a column, as it would be typed."""
    return f"--map {role}={column if re.fullmatch(r'[A-Za-z0-9_.-]+', column) else quoted(column)}"


def quoted(value: object) -> str:
    """Return a value from a file as it may appear in an error: short, with no secret and no control characters."""
    text = without_secrets(str(value)[:_SCANNED_FOR_A_QUOTE])
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text[:60])
    return f'"{shown}…"' if len(text) > 60 else f'"{shown}"'


def listed(names: Iterable[object], most: int = 30) -> str:
    """Return the first `most` names for an error, quoted and joined by commas."""
    shown = [quoted(name) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (" and more" if len(shown) > most else "") or "none"
