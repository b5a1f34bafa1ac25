"""Finds which column plays which role, by the names that people usually give them."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from traitgraph.errors import InputError, did_you_mean
from traitgraph.readers.chats.envelopes import path_to_text
from traitgraph.readers.chats.references import usual_reference_key
from traitgraph.readers.chats.speakers import Voice, voice_named
from traitgraph.readers.values.json_values import as_text, reach
from traitgraph.readers.values.options import CONTEXT_ROLES, ROLES_KEPT_AS_META
from traitgraph.readers.values.reading import UnknownFormat, listed, map_flag, quoted
from traitgraph.readers.values.storable import is_blank, plain, snake_case


def _names(words: str) -> tuple[str, ...]:
    return tuple(words.replace("_", "").split())


# Two columns in the same rank are a doubt for the user to settle: `answer` beside `response` may be the reference.
_CONTENT_RANKS = (
    _names("""actual_output model_output model_response model_answer assistant_response assistant_message
        assistant_reply ai_response ai_message agent_response agent_reply agent_message bot_response bot_reply
        bot_message llm_output llm_response generated_text generated_answer generated_response"""),
    _names("actual_response actual_answer actual_reply"),
    _names("""content response reply answer output completion generation response_text reply_text answer_text
        output_text"""),
    _names("text message body message_text message_content message_body msg"),
    _names("assistant prediction chosen post comment utterance outputs responses replies answers"),
)
# For the other roles the earliest name wins, and the columns that lose are kept as meta.
_USUAL = {
    "prompt": _names("""prompt user_prompt user_message user_input user_query question instruction input query request
        prompt_text input_text question_text customer_message human inputs prompts questions"""),
    "agent": _names("agent agent_name author author_name model model_name agent_id model_id bot bot_name provider"),
    "id": _names("id source_id message_id msg_id evaluation_id uuid response_id row_id sample_id post_id record_id"),
    "time": _names(
        "created_at timestamp created create_time created_time created_on sent_at posted_at datetime date time"
    ),
    "conversation": _names(
        "conversation_id thread_id session_id chat_id conv_id dialogue_id conversation thread session"
    ),
    "evidence": _names("evidence tool_results tool_output tool_calls"),
}
_ANYONES_TEXT = (*_CONTENT_RANKS[3], "content", "utterance", "post", "comment")
_KNOWN = frozenset(name for names in (*_CONTENT_RANKS, *_USUAL.values()) for name in names)
_NAMED_FOR_A_PROMPT = re.compile("input|prompt|query|question|request")
_SENTENCE = re.compile(r"\s\S*[^\W\d][.!?](?:\s|\Z)|[。！？।]|(?:\s+\S+){5}")


class NoContentColumn(UnknownFormat):
    """An error for a table in which the messages cannot be told from the rest without help."""


def _known(columns: Iterable[object]) -> list[str]:
    return [column for column in columns if isinstance(column, str) and len(column) < 200]


def has_content(columns: Iterable[object], mapping: Mapping[str, str]) -> bool:
    """Return whether one of the columns holds the messages, by `mapping` or else by its name."""
    return content_column(columns, mapping) is not None


def content_column(columns: Iterable[object], mapping: Mapping[str, str]) -> str | None:
    """Return the column that is mapped as the messages, or else the first with a usual name for them."""
    if "content" in mapping:
        return _named(mapping["content"], _known(columns))
    return next(iter(_content_candidates(_known(columns))), None)


def has_prompt(columns: Iterable[str], mapping: Mapping[str, str]) -> bool:
    """Return whether one of the columns is mapped as the prompt, or has a usual name for it."""
    return any(plain(column) in _USUAL["prompt"] or column == mapping.get("prompt") for column in columns)


def is_exchange(rows: Sequence[Mapping[str, object]], mapping: Mapping[str, str]) -> bool:
    """Return whether each row has a reply of its own, so that a column of "human" and "ai" names no speakers.

    Such rows have a prompt beside their text, or keep it under a name that only a reply would have.
    """
    columns = _known(dict.fromkeys(column for row in rows for column in row))
    if (content := content_column(columns, mapping)) is None:
        return False
    prompts = [column for column in columns if has_prompt([column], mapping)]
    is_reply = plain(content) in _KNOWN and plain(content) not in _ANYONES_TEXT
    filled = [row for row in rows if not is_blank(row.get(content))]
    whole = [row for row in filled if is_reply or any(as_text(row.get(column)).strip() for column in prompts)]
    return len(whole) * 4 > len(rows) * 3


def is_anyones_text(column: str) -> bool:
    """Return whether a column's name, such as `text`, leaves open who wrote what it holds."""
    return plain(column) in _ANYONES_TEXT


def holds_sentences(rows: Sequence[Mapping[str, object]], column: str) -> bool:
    """Return whether many of a column's cells read as something said, and not as a name."""
    return sum(bool(_SENTENCE.search(as_text(row.get(column))[:200])) for row in rows) * 3 > len(rows)


def columns_spoken_by(voice: Voice, rows: Sequence[Mapping[str, object]]) -> list[str]:
    """Return the columns that are named for a speaker, such as `bot`, and hold what it said and not its name."""
    columns = _known(dict.fromkeys(column for row in rows for column in row))
    return [
        column
        for column in columns
        if voice_named(column) == voice
        and not (voice == "assistant" and _NAMED_FOR_A_PROMPT.search(plain(column)))
        and holds_sentences(rows, column)
    ]


def roles_by_speakers(rows: Sequence[Mapping[str, object]]) -> dict[str, str]:
    """Return the columns of the reply and the prompt, in a table that names them as `bot` and `user` or the like."""
    replies = [column for column in columns_spoken_by("assistant", rows) if column.isalpha()]
    prompts = [column for column in _known({column for row in rows for column in row}) if voice_named(column) == "user"]
    return {"content": replies[0], "prompt": prompts[0]} if len(replies) == len(prompts) == 1 else {}


def recognised(columns: Iterable[object], mapping: Mapping[str, str]) -> int:
    """Return how many of the cells read as the name of a column with a role."""
    return len({plain(column) for column in _known(columns)} & (_KNOWN | {plain(name) for name in mapping.values()}))


def with_mapped_paths(row: Mapping[str, object], mapping: Mapping[str, str]) -> Mapping[str, object]:
    """Return the row with a key added for each dotted path that is mapped.

    This lets `--map content=response.text` reach into nested objects, and into cells that hold JSON.
    """
    paths = [path for path in mapping.values() if "." in path and path not in row]
    found = {path: value for path in paths if (value := reach(row, path)) is not None}
    return {**row, **found} if found else row


def with_mapped_names(header: Sequence[object], mapping: Mapping[str, str]) -> list[object]:
    """Return a header's cells, and the mapped paths that start at one of them."""
    return [*header, *(path for path in mapping.values() if "." in path and path.partition(".")[0] in header)]


def require_columns(
    source: str,
    columns: Collection[str],
    mapping: Mapping[str, str],
    noun: str,
    rows: Sequence[Mapping[str, object]],
    *,
    needs_content: bool = True,
) -> None:
    """Raise an error for a table that lacks a column that was mapped, or any column for the message.

    `rows` are its first few, from which the error suggests a column.
    """
    for role, wanted in mapping.items():
        if wanted and _named(wanted, columns) is None:
            raise (NoContentColumn if role == "content" else InputError)(
                f"{source} has no {noun} {quoted(wanted)} for --map {role}.{did_you_mean(wanted, columns)} "
                f"Its {noun}s are {listed(columns)}."
            )
    if needs_content and not has_content(columns, mapping):
        # The prompt is text too, but is not what is looked for.
        taken = {*find_roles(source, columns, mapping).values()} - {*columns_spoken_by("assistant", rows)}
        taken |= {column for column in _known(columns) if voice_named(column) in ("user", "system")}
        path = path_to_text([{key: cell for key, cell in row.items() if key not in taken} for row in rows])
        advice = f"Name it, as in {content_flag(path, rows)}" if path else "None of them seems to hold a reply's text"
        raise NoContentColumn(
            f"{source}: cannot tell which {noun} holds the messages. Its {noun}s are {listed(columns)}. "
            f"{advice if rows else 'Name it with --map content=NAME'}."
        )


def content_flag(path: str, rows: Sequence[Mapping[str, object]]) -> str:
    """Return the flag that takes the messages from a path, with the first text that it would give."""
    text = next((text for row in rows if not is_blank(text := reach(row, path))), "")
    return f"{map_flag('content', path)}, which gives {quoted(text)}"


def find_roles(
    source: str, columns: Collection[str], mapping: Mapping[str, str], passed_over: Collection[str] = ()
) -> dict[str, str]:
    """Return the column for each role that has one. Columns in `passed_over` get a role only by being mapped."""
    mapped = {role: column for role, wanted in mapping.items() if wanted and (column := _named(wanted, columns))}
    roles = {role: column for role, column in mapped.items() if role not in (*ROLES_KEPT_AS_META, "speaker")}
    free = [column for column in _known(columns) if column not in roles.values() and column not in passed_over]
    if "content" not in mapping and (candidates := _content_candidates([c for c in free if c not in mapped.values()])):
        if len(candidates) > 1:
            raise InputError(
                f"{source}: the messages could be in any of {listed(candidates)}. "
                f"Choose one, as in --map content={quoted(candidates[0])}."
            )
        roles["content"] = candidates[0]
        free.remove(candidates[0])
    for role, names in _USUAL.items():
        if role == "prompt" and plain(roles.get("content", "")) == "assistant":
            names = (*names, "user")
        elif role == "prompt" and plain(roles.get("content", "")) in ("response", "reply", "botresponse", "botreply"):
            names = (*names, "message")
        usual = [column for column in free if plain(column) in names]
        if usual and role not in mapping:
            roles[role] = min(usual, key=lambda column: (names.index(plain(column)), column))
    return roles


def find_context_roles(columns: Collection[str], mapping: Mapping[str, str]) -> dict[str, str]:
    """Return the columns that hold the reference, the history and the system prompt. They may have another role too."""
    wanted = {"reference": usual_reference_key(columns), **mapping}
    return {role: column for role in CONTEXT_ROLES if (name := wanted.get(role)) and (column := _named(name, columns))}


def find_case_column(columns: Collection[str], mapping: Mapping[str, str]) -> str | None:
    """Return the column that is mapped as the case. It may have another role too."""
    return _named(mapping["case"], columns) if mapping.get("case") else None


def _content_candidates(columns: Collection[str]) -> list[str]:
    for names in _CONTENT_RANKS:
        if found := [column for column in columns if plain(column) in names]:
            return found
    return []


def _named(wanted: str, columns: Collection[str]) -> str | None:
    if wanted in columns:
        return wanted
    key = snake_case(wanted)
    return next((column for column in columns if key and snake_case(column) == key), None)
