"""Plain text: the whole file is one message, unless it is a transcript."""

import re
from collections.abc import Iterator

from traitgraph.context import Context
from traitgraph.errors import InputError
from traitgraph.message import Message
from traitgraph.readers.chats.chat_messages import messages_of
from traitgraph.readers.chats.thinking import notice_stray_tag, without_thinking
from traitgraph.readers.chats.transcripts import (
    has_names_taking_turns,
    has_speakers_in_headings,
    has_users_label,
    labelled_turns,
    sessions_in,
)
from traitgraph.readers.files.decoding import DAMAGE, TextFile, damage_advice
from traitgraph.readers.values import ids, limits, storable
from traitgraph.readers.values.reading import MessageOrRejection, Reading, UnknownFormat, quoted

_LONGEST_HEADING = 300


def read_text(reading: Reading, file: TextFile) -> Iterator[MessageOrRejection]:
    """Yield the whole file as one message, or the replies in it if it is a transcript."""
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
    if reading.options.format != "text" and _is_transcript(reading, written):
        reading.notice("it is a transcript, so each reply is a message; --format text makes the whole file one")
        for session in sessions_in(written):
            yield from messages_of(reading, {}, labelled_turns(session)[1])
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


def _is_transcript(reading: Reading, text: str) -> bool:
    """Return whether the text is a transcript. Raises `UnknownFormat` if it may as well only quote one."""
    opening, said = labelled_turns(text)
    roles = [turn["role"] for turn in said]
    prompts, replies = roles.count("user"), roles.count("assistant")
    is_heading = len(opening) < _LONGEST_HEADING and not opening.endswith((".", ":", "!", "?"))
    if prompts and replies and is_heading:
        return True
    opens_with_user = prompts and is_heading and has_users_label(text)
    if (
        (prompts > 1 and replies > 1)
        or opens_with_user
        or has_speakers_in_headings(text)
        or has_names_taking_turns(text)
    ):
        raise UnknownFormat(
            f"{reading.source} seems to be a transcript, but its replies cannot be told from the rest: it begins "
            f'{quoted(text)}. Open it with the first turn, and each turn with "User:" or "Assistant:". '
            "To read the whole file as one message, pass --format text."
        )
    return False
