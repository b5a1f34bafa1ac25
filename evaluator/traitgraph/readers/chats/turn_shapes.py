"""Turns of any shape: learns from a list of them where the speaker and the text are, and gives each the API's form."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from traitgraph.readers.chats.agent_events import is_event, said_in_event
from traitgraph.readers.chats.blocks import call_id_in, text_of, tool_turns
from traitgraph.readers.chats.finished_calls import has_call_parts
from traitgraph.readers.chats.providers import ApiMessage
from traitgraph.readers.chats.speakers import (
    FieldPath,
    SpeakerField,
    UnclearSpeakers,
    Voice,
    fields_of,
    find_speaker,
    marked_voice,
)
from traitgraph.readers.chats.turns import ROLES
from traitgraph.readers.values.dates import is_time, time_or_none
from traitgraph.readers.values.json_values import as_list, as_object, as_text, at, first, objects, reach
from traitgraph.readers.values.reading import BadRecord, listed, map_flag, quoted
from traitgraph.readers.values.storable import is_blank, plain

_TEXT_NAMES = ("content", "text", "message", "parts", "value", "body", "utterance", "msg", "mes", "messagetext")
_NOT_TEXT = re.compile(
    r"(?:.*(?:name|model|title|url|status|reasoning|thinking|thought|summary|feedback|comment|error|toolcall).*"
    r"|meta|metadata|extra|usage|args|arguments|observation|type|kind|role|sender|author)s?"
)
_PROSE = re.compile(r"\S\s+\S|[^\x00-\x7f]|[.?!]\Z")
_CALL_LISTS = ("tool_calls", "toolCalls", "function_calls", "tool_uses", "toolInvocations")
_TOOL_NAMES = ("function_name", "tool_name", "toolName", "tool", "name")
_ARGUMENTS = ("arguments", "args", "input", "tool_input", "parameters", "params")
_RESULTS = ("result", "output", "tool_result", "tool_output", "tool_return", "response")
_TIMES = ("created_at", "createdAt", "timestamp", "created", "create_time", "time", "send_date")
_API_KEYS = frozenset(["role", "content", "name", "tool_calls", "tool_call_id", "function_call", "refusal"])


@dataclass(frozen=True, slots=True)
class TurnShape:
    """Where the turns of one list keep their speaker and their text."""

    speaker: SpeakerField
    prose: frozenset[FieldPath] = frozenset()
    """The fields that may hold the text, for turns that have none with a usual name."""
    mapped_text: str | None = None

    def said(self, record: Mapping[str, object], column: str | None = None) -> list[ApiMessage]:
        """Return what the record says, as `role` and `content`. Raises `BadRecord` if that cannot be told.

        `column` holds its text, where the caller knows that.
        """
        if is_event(record):
            return said_in_event(record)
        voice, speaker = self.speaker.voice_of(record), at(record, *self.speaker.path)
        if voice == "thinking" or self.speaker.is_aside(record):
            return []
        if voice == "tool_call" and (calls := _calls_in(record) or _own_calls(record)):
            return [{"role": "assistant", "content": None, "tool_calls": calls}, *_results_in(record, calls)]
        if column is None or not _holds_turn(content := record[column]):
            # No other column stands in for a reply that is empty.
            content = self._content({column: record[column]} if column and voice == "assistant" else record, voice)
        if voice is None:
            # Reading it names the fault.
            return (
                [{"role": speaker, "content": content}] if content or (speaker and not self.speaker.holds_kinds) else []
            )
        if voice == "tool_result":
            call_id = first(record, "tool_call_id", "call_id", "toolCallId", "tool_use_id")
            output = first(record, *_RESULTS) if content is None else content
            return [{"role": "tool", "content": output, "tool_call_id": call_id}]
        role = "function_call" if voice == "tool_call" else voice
        calls, agent = _calls_in(record), self.speaker.agent_of(record) or at(record, "modelInfo", "modelId")
        if has_call_parts(record.get("parts")):
            return [{"role": role, "content": content, "parts": record["parts"], "model": agent}]
        return [{"role": role, "content": content, "tool_calls": calls, "model": agent}, *_results_in(record, calls)]

    def said_with_details(self, record: Mapping[str, object]) -> list[ApiMessage]:
        """Return what `said` does, with the model and the time that the record itself gives."""
        model = first(record, "model", "model_name", "modelName", "model_id", "modelId")
        details = {"timestamp": first(record, *_TIMES), "id": id_in(record)}
        return [
            {**details, **turn, "model": turn.get("model") or model} if turn.get("role") == "assistant" else turn
            for turn in self.said(record)
        ]

    def _content(self, record: Mapping[str, object], voice: Voice | None) -> object:
        if self.mapped_text and (mapped := reach(record, self.mapped_text)) is not None:
            return mapped
        fields = {path: value for path, value in _text_fields(record) if path != self.speaker.path}
        usual = [path for path in fields if plain(path[-1]) in _TEXT_NAMES]
        for path in sorted(usual, key=lambda path: (len(path), _TEXT_NAMES.index(plain(path[-1])))):
            if _holds_turn(value := fields[path]) or (value := _texts_in_blocks(value)):
                return value
        found = [path for path in fields if path in self.prose]
        if voice == "assistant" and any(plain(str(key)) in _TEXT_NAMES and is_blank(record[key]) for key in record):
            return None
        if len(found) > 1 and voice in ("user", "assistant"):
            raise BadRecord(
                f"a turn's text could be in any of {listed(map('.'.join, found))}. Name it with --map content=NAME"
            )
        value = fields[found[0]] if found else None
        return value if _holds_turn(value) else _texts_in_blocks(value) or None


def turn_shape(records: Sequence[Mapping[str, object]], mapping: Mapping[str, str]) -> TurnShape | None:
    """Return the shape of records that are turns, or `None` if they are not. May raise `UnclearSpeakers`."""
    if mapping.get("speaker") is None and (event := next(filter(is_event, records), None)):
        return TurnShape(SpeakerField(("source" if "source" in event else "kind",)))
    if mapping.get("speaker") is None and records and all(map(_is_atif_step, records)):
        return TurnShape(SpeakerField(("source",)))
    speaker = find_speaker(records, mapping.get("speaker"))
    if speaker is None:
        return None
    shape = shape_with(speaker, records, mapping.get("content"))
    if mapping.get("speaker") or mapping.get("content") or any(map(_has_usual_text, records)):
        return shape
    if shape.prose and speaker.names_agents:
        # A list of accounts has a "user" among other roles too.
        raise UnclearSpeakers(
            f"{quoted(speaker.name)} seems to say who spoke, but no field has a usual name for what was said. "
            f"If these are turns, pass {map_flag('speaker', speaker.name)}"
        )
    return shape if shape.prose else None


def _is_atif_step(record: Mapping[str, object]) -> bool:
    """Return whether the record is a step of an ATIF trajectory, in which the agent may be the only one to speak."""
    return "step_id" in record and record.get("source") in ("user", "agent", "system")


def _has_usual_text(record: Mapping[str, object]) -> bool:
    return any(plain(path[-1]) in _TEXT_NAMES for path, _ in fields_of(record))


def are_turns(records: Sequence[Mapping[str, object]], mapping: Mapping[str, str]) -> bool:
    """Return whether the records seem to be turns, even if it is unclear who spoke."""
    try:
        return turn_shape(records, mapping) is not None
    except UnclearSpeakers:
        return True


def has_prose(records: Sequence[Mapping[str, object]]) -> bool:
    """Return whether any of the records holds what could be a turn's text, and not only names and figures."""
    return bool(shape_with(SpeakerField(()), records).prose)


def shape_with(speaker: SpeakerField, records: Sequence[Mapping[str, object]], text: str | None = None) -> TurnShape:
    """Return the shape of turns whose speaker's field is known. `text` is `--map content`."""
    texts: defaultdict[FieldPath, set[str]] = defaultdict(set)
    for record in records:
        for path, value in _text_fields(record):
            if (
                path != speaker.path
                and (said := text_of(value) or text_of(_texts_in_blocks(value)))
                and _PROSE.search(said)
                and not is_time(said[:60])
            ):
                texts[path].add(said)
    # A field that always says the same, such as a channel's title, is not what was said.
    varied = [path for path, values in texts.items() if len(values) > 1]
    rare = [path for path in texts if sum(at(record, *path) is not None for record in records) < len(records)]
    return TurnShape(speaker, frozenset([*varied, *rare] or texts), text)


def mended(said: Sequence[object], *, names_agents: bool = True) -> list[object]:
    """Return a list of API messages with the odd ones put right. Ids rest on the others staying as they are.

    Odd are a role in another spelling, an agent's name in place of one, a text under another key, and a mark that
    says that the turn is thinking or a tool's.
    """
    if said and at(said[0], "role") == "assistant" and runs_backwards(list(map(as_object, said))):
        said = said[::-1]
    if not any(map(is_odd, said)):
        return list(said)
    turns = objects(said)
    voices = {SpeakerField(("role",)).voice_of(turn) for turn in turns}
    shape = shape_with(
        SpeakerField(("role",), names_agents=names_agents and "user" in voices and "assistant" not in voices), turns
    )
    result: list[object] = []
    for item in said:
        turn = as_object(item)
        if not is_odd(item):
            result.append(item)
        elif turn["role"] in _tools_called(result):
            result.append({**turn, "role": "tool", "name": turn["role"]})
        else:
            result += shape.said_with_details(turn)
    return result


def runs_backwards(turns: Sequence[Mapping[str, object]]) -> bool:
    """Return whether the turns' times show that the newest comes first."""
    times = [time for turn in turns if (time := time_or_none(first(turn, *_TIMES)))]
    return len(times) == len(turns) > 1 and times[0] > times[-1] and times == sorted(times, reverse=True)


def id_in(record: Mapping[str, object]) -> object:
    """Return what a turn has under a usual name for its id."""
    return first(record, "id", "messageId", "message_id", "uuid", "step_id")


def is_odd(item: object) -> bool:
    """Return whether an API message is one that `mended` puts right."""
    turn = as_object(item)
    if not (spelled := as_text(turn.get("role")).strip().lower()):
        return False
    if (role := ROLES.get(spelled)) is None:
        return True
    if turn.keys() <= _API_KEYS and not isinstance(turn.get("content"), list | dict):
        return False
    if role in ("tool_call", "tool_result"):
        return False
    content = turn.get("content", turn.get("parts"))
    if marked_voice(turn):
        return not any(tool_turns(content)) and not turn.get("tool_calls")
    if _holds_turn(content):
        return False
    if "content" not in turn and "parts" not in turn:
        return not turn.keys() & {"tool_calls", "function_call", "refusal"} or bool(first(turn, *_TEXT_NAMES))
    return bool(_texts_in_blocks(content))


def _tools_called(said: Sequence[object]) -> list[object]:
    calls = (call for turn in said[-20:] for call in objects(at(turn, "tool_calls")))
    return [at(call, "function", "name") or call.get("name") for call in calls]


def _holds_turn(content: object) -> bool:
    return bool(text_of(content).strip()) or any(tool_turns(content))


def _text_fields(record: Mapping[str, object]) -> Iterator[tuple[FieldPath, object]]:
    for path, value in fields_of(record):
        if not (is_blank(value) or isinstance(value, bool) or any(_NOT_TEXT.fullmatch(plain(key)) for key in path)):
            yield path, value


def _texts_in_blocks(content: object) -> list[object]:
    """Return the texts of blocks that keep them deeper than the APIs do, as in `{"text": {"value": ...}}`."""
    blocks = (block for block in objects([*as_list(content)] or [content]) if block.get("type") in (None, "text"))
    return [
        value
        for block in blocks
        if not marked_voice(block)
        for path, value in _text_fields(block)
        if isinstance(value, str) and all(plain(key) in _TEXT_NAMES for key in path)
    ]


def _calls_in(record: Mapping[str, object]) -> list[Mapping[str, object]]:
    calls = objects(first(record, *_CALL_LISTS))
    return [call if "function" in call or {"name", "args"} <= call.keys() else _call(call) for call in calls]


def _own_calls(record: Mapping[str, object]) -> list[Mapping[str, object]]:
    """Return the calls of a record that is nothing but calls, which it names itself or in its `content`."""
    holders = objects(record.get("content")) or [record, *objects(list(record.values()))]
    return [_call(holder) for holder in holders if first(holder, *_TOOL_NAMES) and holder.keys() & {*_ARGUMENTS}]


def _call(call: Mapping[str, object]) -> Mapping[str, object]:
    return {**call, "name": first(call, *_TOOL_NAMES), "arguments": first(call, *_ARGUMENTS), "id": call_id_in(call)}


def _results_in(record: Mapping[str, object], calls: Sequence[Mapping[str, object]]) -> list[ApiMessage]:
    """Return the results that a turn holds itself: in its calls, or as the `observation` of an ATIF step."""
    results = [(call.get("id"), first(call, *_RESULTS)) for call in calls]
    observed = objects(at(record, "observation", "results"))
    results += [(result.get("source_call_id"), result.get("content")) for result in observed]
    return [
        {"role": "tool", "content": output, "tool_call_id": call_id}
        for call_id, output in results
        if output is not None
    ]
