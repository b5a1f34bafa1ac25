"""Conversations in records of no known shape, however deep they lie: as lists, as trees, or as a logged request."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from traitgraph.message import Message
from traitgraph.readers.chats.blocks import text_of
from traitgraph.readers.chats.branch import Branch
from traitgraph.readers.chats.chat_messages import collector_for, messages_of, turns_in
from traitgraph.readers.chats.eval_rows import conversations_in_row
from traitgraph.readers.chats.providers import ApiMessage, request_in, response_in
from traitgraph.readers.chats.speakers import FieldPath, SpeakerField, UnclearSpeakers, voice_in
from traitgraph.readers.chats.transcripts import dialogue_in_text
from traitgraph.readers.chats.turn_shapes import TurnShape, has_prose, id_in, runs_backwards, turn_shape
from traitgraph.readers.chats.turns import ROLES
from traitgraph.readers.values import storable
from traitgraph.readers.values.json_values import as_list, as_object, at, first, objects, parsed, reach
from traitgraph.readers.values.reading import BadRecord, Reading, listed, quoted

_DEEPEST = 8
_PARENT_KEYS = ("parentId", "parent_id", "parentMessageId", "parent_message_id", "parent")
_CONVERSATION_KEYS = (
    *("conversation_id", "session_id", "thread_id", "chat_id", "dialogue_id"),
    *("conversationId", "sessionId", "threadId", "chatId"),
)
_CHILD_KEYS = ("children", "replies")
_LABELLED = TurnShape(SpeakerField(("role",)))


@dataclass(frozen=True, slots=True)
class _Found:
    """A list of turns, and where it lies in its record."""

    path: FieldPath
    about: Mapping[str, object]
    """The fields of the objects around it. The nearest has the last word."""
    turns: Sequence[Mapping[str, object]]
    shape: TurnShape
    parents: Mapping[int, int] = field(default_factory=dict)
    """For a tree, the position of each turn's parent by the turn's own."""

    def said(self) -> list[ApiMessage]:
        return [message for turn in self.turns for message in self.shape.said_with_details(turn)]

    def replies(self) -> set[str]:
        return {text_of(message["content"]) for message in self.said() if message["role"] == "assistant"}


def holds_conversation(value: object, mapping: Mapping[str, str]) -> bool:
    """Return whether `read_record` would find a conversation in the value, or else a reason to refuse it."""
    try:
        is_row = conversations_in_row(as_object(value), mapping)
        return bool(is_row or any(_conversations(value, mapping)) or _logged_request(value))
    except BadRecord:
        return True


def is_tree(records: Sequence[Mapping[str, object]]) -> bool:
    """Return whether some of the records hold the turns that follow them."""
    return any(objects(record.get(key)) for record in records for key in _CHILD_KEYS)


def read_record(reading: Reading, record: Mapping[str, object]) -> list[Message]:
    """Return the replies of every conversation in the record. Raises `BadRecord` if it has none, or is unclear."""
    mapping = reading.options.mapping
    if in_row := conversations_in_row(record, mapping):
        return [message for about, said in in_row for message in messages_of(reading, about, said)]
    if logged := _logged_request(record):
        about = {**record, "model": first(record, "model", "modelId", "model_id")}
        return messages_of(reading, about, logged[1], history=logged[0])
    found = _without_copies(list(_conversations(record, mapping)))
    if not found:
        raise BadRecord(f"not a conversation like the others; its keys are {listed(record)}")
    messages: list[Message] = []
    for conversation in found:
        speaker = conversation.shape.speaker
        named = ", and those with other names are taken for agents" if speaker.names_agents else ""
        place = ".".join(key for key in conversation.path if not key.isdecimal())
        who = "" if conversation.shape is _LABELLED else f", in which {quoted(speaker.name)} says who spoke{named}"
        reading.notice(f"{quoted(place) if place else 'it'} holds conversations{who}: each reply is a message")
        reading.roles_filled.update(["speaker", "content"])
        messages += (message for part in _by_conversation(conversation) for message in _messages(reading, part))
    return messages


def _by_conversation(found: _Found) -> list[_Found]:
    """Return a list of turns as several conversations, if its turns say that they belong to several."""
    turns: defaultdict[str | None, list[Mapping[str, object]]] = defaultdict(list)
    for turn in found.turns:
        turns[storable.name(first(turn, *_CONVERSATION_KEYS))].append(turn)
    if len(turns.keys() - {None}) < 2:
        return [found]
    return [
        _Found(found.path, {**found.about, "conversation_id": name}, own, found.shape, _flattened(own)[1])
        for name, own in turns.items()
    ]


def _messages(reading: Reading, found: _Found) -> list[Message]:
    collector = collector_for(reading, found.about)
    start = collector.tip
    ends: list[Branch] = []
    for position, record in enumerate(found.turns):
        parent = found.parents.get(position)
        branch = collector.tip if not found.parents else start if parent is None else ends[parent]
        said = found.shape.said_with_details(record)
        if said and found.shape.speaker.holds_kinds and (kind := str(said[0]["role"])) not in ROLES:
            reading.notice(f"records of the kind {quoted(kind)} are no turns, and were left out")
            said = []
        for turn in turns_in(said):
            # Some formats state the system prompt again in every request.
            if turn.role != "system" or turn.text.strip() not in (branch.system or ""):
                branch = collector.add(turn, branch)
        ends.append(branch)
    return collector.take_messages() if found.parents else collector.take_record()


def _conversations(value: object, mapping: Mapping[str, str]) -> list[_Found]:
    record, path = as_object(value), mapping.get("content")
    chosen = parsed(reach(record, path)) if path else None
    if path and isinstance(chosen, list | Mapping):
        return list(_search(chosen, (path,), record, mapping))
    if (found := list(_search(value, (), {}, mapping))) or "speaker" in mapping:
        return found
    texts = {path: chosen} if path else record
    transcripts = {key: dialogue_in_text(text) for key, text in texts.items() if isinstance(text, str)}
    about = {key: inner for key, inner in record.items() if not transcripts.get(key)}
    return [_Found((key,), about, said, _LABELLED) for key, said in transcripts.items() if said]


def _search(
    value: object, path: FieldPath, about: Mapping[str, object], mapping: Mapping[str, str]
) -> Iterator[_Found]:
    value = parsed(value)
    if len(path) > _DEEPEST or not isinstance(value, list | tuple | Mapping):
        return
    if isinstance(value, Mapping) and is_tree([value]) and (tree := _as_conversation([value], path, about, mapping)):
        yield tree
        return
    if spelled_out := _spelled_out(as_list(value)):
        yield _Found(path, _with_usual_names(about), spelled_out, _LABELLED)
        return
    members = dict(value) if isinstance(value, Mapping) else {str(at): item for at, item in enumerate(value)}
    turns = objects(list(members.values()))
    # An object is a list of turns when it keeps them by their ids.
    is_list = not isinstance(value, Mapping) or all(str(id_in(as_object(item))) == key for key, item in members.items())
    if is_list and turns and (found := _as_conversation(turns, path, about, mapping)):
        if len(turns) < len(members):
            raise BadRecord(f"some of the turns in {quoted('.'.join(path))} are not objects")
        yield found
        return
    for key, inner in members.items():
        if isinstance(value, Mapping):
            yield from _search(inner, (*path, str(key)), {**about, **value}, mapping)
        else:
            # What names the whole record does not name each of the conversations in its list.
            shared = {name: about[name] for name in ("agent", "model") if name in about}
            yield from _search(inner, (*path, key), shared, mapping)


def _spelled_out(items: Sequence[object]) -> list[ApiMessage]:
    """Return turns that are written as `["user", TEXT]` or `{"user": TEXT}`, and none for any other list."""
    pairs = [pair for item in items for pair in (item.items() if isinstance(item, Mapping) else [as_list(item)])]
    if not all(len(pair) == 2 and isinstance(pair[1], str) and voice_in("", pair[0]) for pair in pairs):
        return []
    has_both = {"user", "assistant"} <= {voice_in("", who) for who, _ in pairs}
    return [{"role": who, "content": text} for who, text in pairs] if has_both else []


def _as_conversation(
    records: Sequence[Mapping[str, object]], path: FieldPath, about: Mapping[str, object], mapping: Mapping[str, str]
) -> _Found | None:
    turns, parents = _flattened(records)
    try:
        shape = turn_shape(turns, mapping)
    except UnclearSpeakers:
        if turns[0].get("type") in ("text", "thinking") and response_in(turns):
            # These are the blocks of one reply.
            return None
        # A request, or a draft that the user has not sent, is no conversation by itself.
        if all(turn.get("role") in ("user", "system", "developer") for turn in turns) or not has_prose(turns):
            return None
        raise
    if shape is None:
        return None
    if not is_tree(records) and runs_backwards(turns):
        turns, parents = _flattened(turns[::-1])
    found = _Found(path, _with_usual_names(about), turns, shape, parents)
    return found if any(turn.get("content") or turn.get("tool_calls") for turn in found.said()) else None


def _flattened(records: Sequence[Mapping[str, object]]) -> tuple[list[Mapping[str, object]], dict[int, int]]:
    """Return the turns of a list or a tree, and the position of each one's parent where that is known."""
    turns: list[Mapping[str, object]] = []
    parents: dict[int, int] = {}
    positions: dict[str | None, int] = {}
    waiting: list[tuple[Mapping[str, object], int | None]] = [(record, None) for record in reversed(records)]
    while waiting:
        record, parent = waiting.pop()
        if parent is None and (parent_id := storable.name(first(record, *_PARENT_KEYS))):
            parent = positions.get(parent_id)
        if parent is not None:
            parents[len(turns)] = parent
        positions[storable.name(id_in(record))] = len(turns)
        waiting += [(child, len(turns)) for key in _CHILD_KEYS for child in reversed(objects(record.get(key)))]
        turns.append({key: value for key, value in record.items() if key not in _CHILD_KEYS})
    # Where only a few turns name a parent, as a result may name its call, the order of the list is what counts.
    return turns, parents if len(parents) * 2 >= len(turns) else {}


def _with_usual_names(about: Mapping[str, object]) -> Mapping[str, object]:
    settings = (as_object(value).get("model") for value in about.values())
    usual = {
        "conversation_id": first(about, *_CONVERSATION_KEYS),
        "model": first(about, "model", "model_name", "modelId") or next(filter(None, settings), None),
    }
    return {**about, **{key: value for key, value in usual.items() if value}}


def _without_copies(found: list[_Found]) -> list[_Found]:
    """Return the conversations to read. Those that are not items of one list must be copies of the longest."""
    if len({tuple("" if key.isdecimal() else key for key in each.path) for each in found}) < 2:
        return found
    texts = {each.path: each.replies() for each in found}
    longest = max(found, key=lambda each: len(texts[each.path]))
    if all(replies <= texts[longest.path] for replies in texts.values()):
        return [longest]
    raise BadRecord(
        f"there are several conversations, in {listed(('.'.join(each.path) for each in found), 5)}. "
        "Name one with --map content=NAME"
    )


def _logged_request(record: object) -> tuple[list[ApiMessage], list[ApiMessage]] | None:
    """Return the request and the response of a record that has one of each, wherever they lie."""
    requests, responses = [], []
    waiting = [(value, 0) for value in as_object(record).values()]
    while waiting:
        value, depth = waiting.pop()
        value = parsed(value)
        if response := response_in(value):
            responses.append(response)
        elif request := request_in(value):
            requests.append(request)
        elif depth < _DEEPEST:
            waiting += [(inner, depth + 1) for inner in as_object(value).values()]
    is_one_call = len(requests) == len(responses) == 1 and at(as_list(requests[0])[-1], "role") != "assistant"
    return (requests[0], responses[0]) if is_one_call else None
