"""Message ids. Stores depend on them: a change here would make every user pay for every message again."""

import unicodedata

from traitgraph.hashing import digest


def row_id(
    *,
    source_id: str | None,
    agent: str | None,
    prompt: str | None,
    content: str,
    conversation: str | None = None,
    follows: str | None = None,
) -> str:
    """Return the id of a message that comes from a table's row or a plain text.

    Where rows have no ids, only its place in the conversation tells a repeated reply from the first.
    """
    place = follows if source_id is None else None
    # Data frames write the id 12 as 12.0 as soon as one row has none.
    source_id = source_id and source_id.removesuffix(".0")
    return digest(["row", source_id, agent, _canonical(prompt), _canonical(content), conversation, place], 32)


def global_id(*names: str) -> str:
    """Return the id of a message that its source has named.

    The text stays out, so the message keeps its id as it grows.
    """
    return digest(["global", *names], 32)


def exported_chat_id(product: str, source_id: str | None, conversation: str | None) -> str | None:
    """Return the id of a message in a chat product's export, or `None` if the export does not name it uniquely.

    Real exports name messages by UUID. Converters that write the same format count from 1 in each conversation.
    """
    if source_id is not None and len(source_id) >= 32:
        return global_id(product, source_id)
    return global_id(product, conversation, source_id) if conversation and source_id else None


def history_id(before: str, role: str, agent: str | None, text: str) -> str:
    """Return the id of a conversation up to and including one more turn."""
    return digest(["turn", before, role, agent, _canonical(text)], 32)


def trial_key(*parts: object) -> str:
    """Return the key of a trial from what names it and what was asked in it. The agent and its replies stay out."""
    return digest(["trial", *[_canonical(part) if isinstance(part, str) else part for part in parts]], 32)


def _canonical(text: str | None) -> str | None:
    # A file that has been through another operating system still holds the same messages.
    return text and unicodedata.normalize("NFC", text.replace("\r\n", "\n") if "\r" in text else text)
