"""The reply or the prompt in a cell, which may hold a provider's whole response or request."""

from traitgraph.readers.chats.chat_messages import prompt_in, reply_in, turns_in
from traitgraph.readers.chats.providers import request_in, response_in
from traitgraph.readers.chats.thinking import without_thinking
from traitgraph.readers.chats.turns import Turn
from traitgraph.readers.chats.written_calls import calls_written_in
from traitgraph.readers.values import storable
from traitgraph.readers.values.json_values import parsed
from traitgraph.readers.values.reading import BadRecord


def is_bare_text(cell: object) -> bool:
    """Return whether the cell is text with nothing to unwrap or take out, as nearly all are."""
    return (
        isinstance(cell, str) and parsed(cell) is cell and without_thinking(cell) is cell and not calls_written_in(cell)
    )


def reply_text(cell: object) -> str | None:
    """Return the reply in a cell as the user saw it, out of any response object and without thinking."""
    text = reply_in(cell)
    is_unwrapped = isinstance(text, str) and text is not cell
    if not is_unwrapped and (said := response_in(cell)):
        text = next((turn.text for turn in turns_in(said) if turn.role == "assistant" and turn.text.strip()), None)
    if calls_written_in(text):
        return None
    return storable.trimmed(without_thinking(text) if isinstance(text, str) else text)


def calls_in(cell: object) -> list[str]:
    """Return the tool calls in a cell that holds a response, or nothing but calls."""
    in_response = [call for turn in turns_in(response_in(cell) or ()) for call in turn.calls]
    return in_response or [call.text for call in calls_written_in(cell)]


def prompt_text(cell: object) -> str | None:
    """Return the prompt in a cell: what the user said last, if it holds a chat or a request."""
    try:
        turns: list[Turn] = list(turns_in(request_in(cell) or ()))
    except BadRecord:
        turns = []
    asked = next((turn.text for turn in reversed(turns) if turn.role == "user" and turn.text.strip()), None)
    return storable.trimmed(asked or prompt_in(cell))
