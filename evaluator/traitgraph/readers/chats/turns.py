"""A turn: one thing said or done in a conversation, whichever format it came from."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from traitgraph.context import TurnKind
from traitgraph.message import MetaValue
from traitgraph.readers.chats.thinking import without_thinking
from traitgraph.readers.values import limits, storable
from traitgraph.readers.values.json_values import at, first
from traitgraph.redaction import without_secrets
from traitgraph.redactor import Redactor
from traitgraph.rubric.scales import Value

Role: TypeAlias = TurnKind | Literal["system", "command"]
"""A `command` is something that the user ran rather than said, such as a slash command."""

_SPELLINGS: dict[Role, tuple[str, ...]] = {
    "user": ("user", "human", "customer", "prompter"),
    "assistant": ("assistant", "gpt", "chatgpt", "model", "ai", "bot", "agent", "claude", "bard", "bing"),
    "system": ("system", "developer"),
    "tool_call": ("function_call",),
    "tool_result": ("tool", "function", "ipython", "observation", "tool_response", "function_response"),
}
ROLES = {spelling: role for role, spellings in _SPELLINGS.items() for spelling in spellings}

_EVIDENCE_ITEM_CHARACTERS = 600
_ROOM_FOR_THE_GAP_MARK = 100
_CUT_MARK = re.compile(r" \[[\d,]+ characters left out\] ")


class Turn(NamedTuple):
    """One thing said or done in a conversation.

    It is a tuple because a large file makes and copies millions, which takes a frozen class several times as long.
    """

    role: Role
    text: str
    hashed: str | None = None
    """What ids hash in place of `text`, so that showing more of a turn moves no id. Empty: nothing."""
    evidence: str | None = None
    """A tool's call or result, abridged."""
    calls: tuple[str, ...] = ()
    """The calls that an assistant's turn makes. Each is also a turn of its own."""
    tool: str | None = None
    call_id: str | None = None
    """With `tool`, what the source gives to tell which call a result answers."""
    is_hosted: bool = False
    """Whether the provider ran the tool itself, within the model call that gave the reply."""
    interjects: bool = False
    """Whether the user typed this while the agent worked, so that it adds to the prompt and ends no turn."""
    is_recalled: bool = False
    """Whether a reply is known only from a later request's history, and so is context but no message."""
    unknown_block: str | None = None
    """The type of a block whose text was left out of it, as that type is not known."""
    error: str | None = None
    """Why the assistant gave no reply, where the source says."""
    id: str | None = None
    """Set only where the source names its messages uniquely."""
    trial_key: str | None = None
    """Set only where the source knows better than the prompts before it which trial a reply is."""
    source_id: str | None = None
    agent: str | None = None
    time: datetime | None = None
    conversation: str | None = None
    case: str | None = None
    reference: str | None = None
    meta: Mapping[str, MetaValue] = {}
    scores: Mapping[str, Value] = {}


def tool_call(name: object, arguments: object, call_id: object = None) -> Turn:
    """Return the turn for a call to a tool."""
    text = " ".join(map(storable.as_written, filter(None, (name, arguments))))
    return _tool_turn("tool_call", text, f"call: {text}", name, call_id)


def tool_result(output: object, *, failed: bool = False, tool: object = None, call_id: object = None) -> Turn:
    """Return the turn for a tool's output or error."""
    text = "" if output is None else storable.as_written(output).strip()
    labelled = f"{'error' if failed else 'result'}: {text}"
    return _tool_turn("tool_result", labelled if failed else text, labelled, tool, call_id)


def error_text(error: object) -> str | None:
    """Return what a source's `error` says, be it a text or an object with a message. `None` if there was none."""
    if storable.is_absent(error) or not error or error in ("false", "False", "FALSE", "0"):
        return None
    said = at(error, "message") or at(error, "error", "message") or error
    return storable.as_written(said).strip()


def agent_name(value: object) -> str | None:
    """Return the name of an agent or a model, which a source may give as an object that describes it."""
    if value is None or not isinstance(value, Mapping):
        return storable.name(value)
    # A model's id is its name for programs. An agent's is often a number.
    has_models_id = isinstance(value.get("id"), str) and "model_name" not in value
    return storable.name(value["id"] if has_models_id else first(value, "name", "model", "model_name", "id") or value)


def calls_among(turns: Iterable[Turn]) -> tuple[str, ...]:
    """Return the text of each turn that is a call to a tool."""
    return tuple(turn.text for turn in turns if turn.role == "tool_call")


def action(blank: Turn, call: Turn) -> list[Turn]:
    """Return the turns for a call that the assistant makes without a word. `blank` says who made it, and when."""
    return [blank._replace(calls=(call.text,)), call]


def as_seen(turn: Turn) -> Turn:
    """Return the turn without the thinking in its text. Ids still hash the text as it came."""
    if turn.role != "assistant" or (text := without_thinking(turn.text)) is turn.text:
        return turn
    return turn._replace(text=text, hashed=turn.text if turn.hashed is None else turn.hashed)


def within_limit(text: str) -> str:
    """Return a text that is only context, cut if it is over the limit: that is no reason to lose the replies."""
    if len(text) <= limits.MESSAGE_CHARACTERS:
        return text
    # Half a key could not be found later.
    return _abridged(without_secrets(text), max(2, limits.MESSAGE_CHARACTERS - _ROOM_FOR_THE_GAP_MARK))


def safely_cut(evidence: str, turn: Turn, redactor: Redactor) -> str:
    """Return a tool's evidence, cut anew if its cut would leave a part of a secret that could not be found later."""
    if not _CUT_MARK.search(evidence) or (clean := redactor.text(turn.text)) is turn.text:
        return evidence
    label = evidence.partition(" ")[0]
    whole = clean if label == "error:" else f"{label} {clean}"
    # Where the cut can stay it does, so that the text is the same as if it had been stored first and redacted then.
    shown = without_secrets(evidence)
    cut = _CUT_MARK.search(shown)
    if cut and whole.startswith(shown[: cut.start()]) and whole.endswith(shown[cut.end() :]):
        return shown
    return without_secrets(_abridged(whole, _EVIDENCE_ITEM_CHARACTERS))


def _tool_turn(role: Role, text: str, labelled: str, tool: object, call_id: object) -> Turn:
    evidence = _abridged(labelled, _EVIDENCE_ITEM_CHARACTERS)
    return Turn(
        role, text, hashed=evidence, evidence=evidence, tool=storable.name(tool), call_id=storable.name(call_id)
    )


def _abridged(text: str, most: int) -> str:
    # Both ends are kept: a command's output opens with what it is and closes with how it went.
    half = most // 2
    if len(text) <= 2 * half:
        return text
    return f"{text[:half]} [{len(text) - 2 * half:,} characters left out] {text[-half:]}"
