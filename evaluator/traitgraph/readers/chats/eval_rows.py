"""Rows of evaluations that hold no list of turns: two models side by side, and lm-evaluation-harness's samples."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import TypeAlias

from traitgraph.hashing import digest
from traitgraph.readers.chats.providers import turn_list
from traitgraph.readers.values import storable
from traitgraph.readers.values.json_values import as_list, at, first, parsed
from traitgraph.readers.values.reading import BadRecord

ConversationInRow: TypeAlias = tuple[Mapping[str, object], list[object]]
"""What a row says about a conversation, and its turns as `role` and `content`."""

_SIDES = ("a", "b")
_SAID = ("response", "answer", "output", "completion", "conversation")


def is_eval_row(row: Mapping[str, object]) -> bool:
    """Return whether the row has two models' replies, or is one of the harness's samples."""
    return ("doc_id" in row and "resps" in row) or _paired_column(row) is not None


def conversations_in_row(row: Mapping[str, object], mapping: Mapping[str, str]) -> list[ConversationInRow]:
    """Return the conversations in such a row, and none for any other record or where `--map` names the content."""
    if "content" in mapping or not is_eval_row(row):
        return []
    name = _paired_column(row)
    return [_one_side(row, name, side) for side in _SIDES] if name else _harness_sample(row)


def _paired_column(row: Mapping[str, object]) -> str | None:
    return next((name for name in _SAID if all(f"{name}_{side}" in row for side in _SIDES)), None)


def _one_side(row: Mapping[str, object], name: str, side: str) -> ConversationInRow:
    asked, answered = first(row, "prompt", "question", "instruction", "input"), row[f"{name}_{side}"]
    said: list[object] = list(turn_list(answered) or ())
    if not said:
        prompts, replies = as_list(parsed(asked)), as_list(parsed(answered))
        is_listed = prompts and replies and all(isinstance(prompt, str) for prompt in prompts)
        for prompt, reply in zip_longest(prompts, replies) if is_listed else [(asked, answered)]:
            said += [{"role": "user", "content": prompt}, {"role": "assistant", "content": _text(reply)}]
    case = storable.name(first(row, "case", "case_id", "task_id", "question_id", "id"))
    shared = {key: value for key, value in row.items() if key not in (f"{name}_a", f"{name}_b", "id", "prompt")}
    about = {
        "agent": row.get(f"model_{side}") or f"{name}_{side}",
        "conversation_id": case and f"{case}/{side}",
        "case": case or digest(storable.as_written(asked or at(said, "0", "content"))),
    }
    return {**shared, **about}, said


def _text(reply: object) -> str | None:
    return None if storable.is_blank(reply) else storable.as_written(reply)


def _harness_sample(row: Mapping[str, object]) -> list[ConversationInRow]:
    replies = as_list(at(row, "resps", "0"))
    if len(as_list(row["resps"])) != 1 or not all(isinstance(reply, str) for reply in replies):
        raise BadRecord("the sample holds the likelihoods of given answers, and no text that the model wrote")
    asked = at(row, "arguments", "gen_args_0", "arg_0") or at(row, "arguments", "0", "0")
    asked = at(asked, "0") or asked
    request = turn_list(asked) or [{"role": "user", "content": asked}]
    about = {**row, "case": row["doc_id"], "reference": row.get("target")}
    shown = [turn for turn in request if turn.get("role") == "system"] + request[-1:]
    return [(about, [*shown, {"role": "assistant", "content": reply}]) for reply in replies]
