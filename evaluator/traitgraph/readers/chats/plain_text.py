"""Plain text: the whole file is one message."""

import re
from collections.abc import Iterator

from traitgraph.context import Context
from traitgraph.errors import InputError
from traitgraph.message import Message
from traitgraph.readers.chats.thinking import ONLY_THINKING, without_thinking
from traitgraph.readers.files.decoding import TextFile
from traitgraph.readers.values import ids, limits, storable
from traitgraph.readers.values.reading import Reading


def read_text(reading: Reading, file: TextFile) -> Iterator[Message]:
    """Yield the whole file as one message, or nothing if it is blank."""
    reading.format = "text"
    with file.open() as stream:
        text = stream.read(limits.MESSAGE_CHARACTERS + 1)
    if len(text) > limits.MESSAGE_CHARACTERS:
        raise InputError(
            f"{reading.source} is plain text, so one message, and is over the limit of "
            f"{limits.MESSAGE_CHARACTERS:,} characters. If it holds many messages, name its format with --format."
        )
    if (written := storable.trimmed(re.sub(r"\r\n?", "\n", text))) is None:
        return
    if not (content := without_thinking(written)):
        reading.notice(ONLY_THINKING)
    else:
        message_id = ids.row_id(source_id=None, agent=reading.named_agent, prompt=None, content=written)
        yield Message(
            id=message_id, content=content, context=Context(), agent=reading.named_agent, source=reading.source
        )
