"""Finds the field that says who spoke in a list of records. It goes by the values, whatever the field is called.

Names beside a human are taken for agents. A mark of thinking, a call or a result outranks the speaker.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise
from typing import Literal, TypeAlias

from traitgraph.readers.chats.turns import ROLES, Role
from traitgraph.readers.values.json_values import at
from traitgraph.readers.values.reading import BadRecord, listed, map_flag, quoted
from traitgraph.readers.values.storable import plain, snake_case

FieldPath: TypeAlias = tuple[str, ...]
Voice: TypeAlias = Role | Literal["thinking"]


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


_PEOPLE = _words("""user human customer prompter usr enduser client visitor caller seeker patient student you me 用户
    inbound incoming usuario usuário utilisateur benutzer utente cliente пользователь ユーザー 사용자""")
_AGENTS = _words("""assistant gpt chatgpt model ai bot agent claude gemini copilot chatbot llm asst 助手 outbound
    outgoing asistente assistente assistent agente ассистент бот アシスタント""")
_PROGRAMS = _words("environment env observation terminal computer")
_TOOLS = _words("tool tools function")
_CALLS = _words("call calls use request start invocation")
_RESULTS = _words("result results output response return execution summary end error complete")
_ASIDES = _words("info error warning notice status event exit control log meta metadata debug")
_THOUGHTS = _words("thinking thought thoughts reasoning")
# Words that may stand beside a role's own, as in `HumanMessage`, `user-prompt` and `AuthorRole.USER`.
_FILLERS = _words("""message msg turn text input output prompt query question request response reply answer utterance
    role author sender type event chat content end proxy step item final from by is created sent""")
_FIELDS_OF_NAMES = _words("""role speaker sender from author source who actor name participant character agent
    authorrole messagerole sendertype authortype speakertype sendername speakername authorname agentname username""")
_FIELDS_OF_KINDS = _words("type kind event eventtype messagetype msgtype steptype itemtype entrytype")
_FIELDS_OF_OTHERS = re.compile(
    r"to|model|\d+|.*(?:recipient|receiver|target|audience|addressee|next|previous|rate[dr]).*"
)
_STREAMED_PIECE = re.compile(r"(?:assistant|agent|tool)[._]\w+[._](?:delta|progress|partial_result)")
_LONGEST_NAME = 60
_DEEPEST = 4
_WIDEST = 200


class UnclearSpeakers(BadRecord):
    """An error for records that seem to be turns, but in which the replies cannot be told from the rest."""


@lru_cache(maxsize=4096)
def voice_named(spelling: str) -> Voice | None:
    """Return whose turn a word such as `Human`, `agent_message` or `ToolCallEvent` marks, or `None` for a name."""
    if role := ROLES.get(spelling.strip().lower()):
        return role
    words = set(snake_case(re.sub(r"\AAI(?=[A-Z][a-z])", "ai_", spelling)).split("_"))
    own = {word for word in words - _FILLERS if not word.isdecimal()}
    if own & _TOOLS and own - _TOOLS - _CALLS - _RESULTS <= (_AGENTS if words & (_CALLS | _RESULTS) else set()):
        return "tool_call" if "start" in words or (words & _CALLS and not words & _RESULTS) else "tool_result"
    if own & _THOUGHTS and own <= _THOUGHTS | _AGENTS:
        return "thinking"
    voices: dict[Voice, frozenset[str]] = {
        "user": _PEOPLE,
        "assistant": _AGENTS,
        "system": _words("system developer sys"),
        "tool_result": _PROGRAMS,
    }
    return next((voice for voice, names in voices.items() if own and own <= names), None)


def voice_in(field: str, value: object) -> Voice | None:
    """Return whose turn a field's value marks. It may be a word, or a truth value under a name such as `is_user`."""
    if isinstance(value, str) and len(value) > _LONGEST_NAME:
        return None
    if isinstance(value, str) and value.lower() == "developer" and plain(field) in ("agent", "agentname", "name"):
        return None
    is_flag = isinstance(value, bool) or (isinstance(value, str) and value.lower() in ("true", "false"))
    if (is_flag or value in (0, 1, "0", "1")) and snake_case(field).startswith(("is_", "from_", "by_", "inbound")):
        if (named := voice_named(field)) not in ("user", "assistant"):
            return None
        return "user" if (named == "user") == (str(value).lower() in ("true", "1")) else "assistant"
    return voice_named(value) if isinstance(value, str) else None


def marked_voice(record: Mapping[str, object]) -> Voice | None:
    """Return what a record is, if a `type` or a flag marks it as thinking or as a tool's, whoever is its speaker."""
    for key, value in record.items():
        if value is True and plain(str(key)).removeprefix("is") in _THOUGHTS:
            return "thinking"
        is_kind = isinstance(value, str) and plain(str(key)) in _FIELDS_OF_KINDS
        if is_kind and (voice := voice_in(key, value)) in ("thinking", "tool_call", "tool_result"):
            return voice
    return None


def is_streamed_piece(record: Mapping[str, object]) -> bool:
    """Return whether the record is an event such as `assistant.message_delta`, which a later one repeats whole."""
    return isinstance(kind := record.get("type"), str) and bool(_STREAMED_PIECE.fullmatch(kind))


def fields_of(record: Mapping[str, object], path: FieldPath = ()) -> Iterator[tuple[FieldPath, object]]:
    """Yield a record's values with their paths, looking into objects but not into lists."""
    for key, value in islice(record.items(), _WIDEST):
        if not isinstance(key, str) or len(key) > _WIDEST:
            continue
        if isinstance(value, Mapping) and len(path) < _DEEPEST:
            yield from fields_of(value, (*path, key))
        else:
            yield (*path, key), value


@dataclass(frozen=True, slots=True)
class SpeakerField:
    """The field that says who spoke."""

    path: FieldPath
    names_agents: bool = False
    """Whether a value that is no role is the name of an agent."""
    system_replies: bool = False
    """Whether "system" is the agent, as in data sets of dialogues. Only `--map speaker` can say so."""

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def holds_kinds(self) -> bool:
        """Whether the field says what kind of record this is, so that some records are no turns at all."""
        return plain(self.path[-1]) in _FIELDS_OF_KINDS

    def voice_of(self, record: Mapping[str, object]) -> Voice | None:
        """Return whose turn the record is, or `None` if that cannot be told."""
        voice = voice_in(self.path[-1], at(record, *self.path)) or ("assistant" if self.agent_of(record) else None)
        if voice == "system" and self.system_replies:
            return "assistant"
        # A result stays one, though its `type` may name the call that it answers.
        return voice if voice == "tool_result" else marked_voice(record) or voice

    def is_aside(self, record: Mapping[str, object]) -> bool:
        """Return whether the record is a program's note about the conversation, and no turn of it."""
        kind = str(at(record, *self.path)).lower()
        return kind in _ASIDES or kind.startswith("session.")

    def agent_of(self, record: Mapping[str, object]) -> str | None:
        """Return the speaker's name, if it is an agent's and not only a role."""
        value = at(record, *self.path)
        is_name = self.names_agents and isinstance(value, str) and voice_in(self.path[-1], value) is None
        return str(value).strip() or None if is_name else None


def find_speaker(records: Sequence[Mapping[str, object]], wanted: str | None = None) -> SpeakerField | None:
    """Return the field that says who spoke, or `None` if the records are not turns. `wanted` is `--map speaker`.

    Raises `UnclearSpeakers` where a guess could make a reply of what a user, the system or a tool said.
    """
    values: defaultdict[FieldPath, list[object]] = defaultdict(lambda: [None] * len(records))
    for position, record in enumerate(records if wanted != "" else ()):
        for path, value in fields_of(record):
            if isinstance(value, int) or (isinstance(value, str) and len(value) <= _LONGEST_NAME and value.strip()):
                values[path][position] = value
    if wanted:
        named = (path for path in values if snake_case(".".join(path)) == snake_case(wanted))
        return next((_as_mapped(path, values[path]) for path in named), None)
    candidates = [
        candidate
        for path, column in values.items()
        if not any(_FIELDS_OF_OTHERS.fullmatch(plain(key)) for key in path) and (candidate := _candidate(path, column))
    ]
    if not candidates:
        return None
    best = max(candidates, key=lambda candidate: candidate.rank)
    rivals = [other for other in candidates if other.rank[:2] == best.rank[:2] and other.contradicts(best)]
    if rivals:
        raise UnclearSpeakers(
            f"who spoke could be in any of {listed(candidate.field.name for candidate in (best, *rivals))}. "
            "Name the right one with --map speaker=NAME"
        )
    if not best.rank[0]:
        raise UnclearSpeakers(
            f"{quoted(best.field.name)} seems to say who spoke, and not all of them are agents: it has "
            f"{listed(dict.fromkeys(filter(None, values[best.field.path])), 5)}. If it does, pass "
            f"{map_flag('speaker', best.field.name)}. If every record is a reply, pass --map speaker="
        )
    return best.field


def _as_mapped(path: FieldPath, column: Sequence[object]) -> SpeakerField:
    voices = [voice_in(path[-1], value) for value in column if value is not None]
    answers_the_user = ("user", "system") in pairwise(voices)
    return SpeakerField(path, names_agents=True, system_replies=answers_the_user and {*voices} == {"user", "system"})


@dataclass(frozen=True, slots=True)
class _Candidate:
    field: SpeakerField
    voices: list[Voice | None]
    rank: tuple[bool, bool, int, int]
    """Whether it is beyond doubt, whether it has a usual name, how many records it explains, and how near it lies."""

    def contradicts(self, other: "_Candidate") -> bool:
        return any({*pair} == {"user", "assistant"} for pair in zip(self.voices, other.voices, strict=True))


def _candidate(path: FieldPath, column: Sequence[object]) -> _Candidate | None:
    """Return the field as a candidate if its values are speakers, and some of them are no agents."""
    voices = [voice_in(path[-1], value) for value in column]
    heard, key = set(voices) - {None}, plain(path[-1])
    # By itself, "reasoning" is as likely a kind of task.
    is_thinking = "thinking" in heard and ("assistant" in heard or "thinking" in column) and key in _FIELDS_OF_KINDS
    if not (heard & {"user", "system", "tool_result"} or is_thinking) or "label" in plain(path[0]):
        return None
    known, filled = len(voices) - voices.count(None), len(column) - column.count(None)
    is_usual = key in _FIELDS_OF_NAMES | _FIELDS_OF_KINDS or any(isinstance(value, bool) for value in column)
    # Beside an assistant, another `role` is more likely a program's, such as "narrator", than a second agent.
    may_be_names = key in _FIELDS_OF_NAMES and not (key == "role" and "assistant" in heard)
    names_agents = may_be_names and known < filled and "user" in heard
    if "assistant" in heard:
        is_clear = names_agents or (is_usual and "user" in heard) or known * 4 > filled * 3
        is_suspect = is_usual or "user" in heard
    else:
        # One of many authors may happen to be called "me".
        is_clear = names_agents and (_opens_with_user(voices) or voices.count("user") * 10 >= len(voices))
        is_suspect = (
            is_thinking or _marks_others_turns(column, voices) or path in (("role",), ("speaker",), ("sender",))
        )
    if not (is_clear or is_suspect):
        return None
    return _Candidate(SpeakerField(path, names_agents), voices, (is_clear, is_usual, known, -len(path)))


def _opens_with_user(voices: Sequence[Voice | None]) -> bool:
    return [voice for voice in voices if voice != "system"][:1] == ["user"]


def _marks_others_turns(column: Sequence[object], voices: Sequence[Voice | None]) -> bool:
    """Return whether some values plainly mark a user's or a tool's turn, among others that mark nothing."""
    marks = {str(value).lower() for value, voice in zip(column, voices, strict=True) if voice}
    if any("tool" in mark for mark in marks):
        return None in voices
    takes_turns = _opens_with_user(voices) and ("user", "user") not in pairwise(voices)
    has_others = any(value is not None and not voice for value, voice in zip(column, voices, strict=True))
    return has_others and (takes_turns or bool(marks & {"user", "human"}))
