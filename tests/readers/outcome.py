"""Reads through the public entry point, and sorts what comes out."""

import io
import json
import zipfile
from dataclasses import dataclass

from traitgraph.message import Message, MissingReply
from traitgraph.readers import FileRead, ReadOptions, Rejected, read


@dataclass
class Outcome:
    messages: list[Message]
    rejected: list[Rejected]
    files: list[FileRead]
    gaps: list[MissingReply]

    @property
    def contents(self):
        return [message.content for message in self.messages]

    @property
    def ids(self):
        return [message.id for message in self.messages]

    @property
    def pairs(self):
        return [(message.prompt, message.content) for message in self.messages]

    @property
    def notices(self):
        return "\n".join(notice for file in self.files for notice in file.notices)

    @property
    def only(self):
        (message,) = self.messages
        return message


def read_all(*sources, **options):
    items = list(read(sources, ReadOptions(**options)))
    kinds = (Message, Rejected, FileRead, MissingReply)
    return Outcome(*([item for item in items if isinstance(item, kind)] for kind in kinds))


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
