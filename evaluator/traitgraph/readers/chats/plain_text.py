"""Plain text: the whole file is one message."""

import re
from collections.abc import Iterator

from traitgraph.context import Context
from traitgraph.errors import InputError
from traitgraph.message import Message
from traitgraph.readers.chats.thinking import notice_stray_tag, without_thinking
from traitgraph.readers.files.decoding import DAMAGE, TextFile, damage_advice
from traitgraph.readers.values import ids, limits, storable
from traitgraph.readers.values.reading import MessageOrRejection, Reading


def read_text(reading: Reading, file: TextFile) -> Iterator[MessageOrRejection]:
    """Yield the whole file as one message, or nothing if it is blank."""
    reading.format = "text"
    with file.open() as stream:
        text = stream.read(limits.MESSAGE_CHARACTERS + 1)
    if len(text) > limits.MESSAGE_CHARACTERS:
        raise InputError(
            f"{reading.source} is plain text, so one message, and is over the limit of "
            f"{limits.MESSAGE_CHARACTERS:,} characters. If it holds many messages, name its format with --format."
        )
    if DAMAGE in text:
        yield reading.reject(reading.where, damage_advice(file.encoding))
        return
    if (written := storable.trimmed(re.sub(r"\r\n?", "\n", text))) is None:
        return
    notice_stray_tag(reading, written)
    message = Message(
        id=ids.row_id(source_id=None, agent=reading.named_agent, prompt=None, content=written),
        content=without_thinking(written),
        context=Context(),
        agent=reading.named_agent,
        source=reading.source,
        trial_key=ids.trial_key("text", reading.source),
    )
    if message.content:
        yield message
    else:
        reading.gaps.add(reading.where, message)
