"""Makes messages of one conversation's model calls. Each request repeats the history, which is kept only once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from traitgraph.message import Message
from traitgraph.readers.chats.branch import Branch
from traitgraph.readers.chats.conversation import TurnCollector
from traitgraph.readers.chats.thinking import notice_stray_tag
from traitgraph.readers.chats.turns import Turn, calls_among, within_limit
from traitgraph.readers.traces.continuity import keys_after, split_request
from traitgraph.readers.traces.hand_offs import lacks_retold_replies
from traitgraph.readers.traces.model_call import ModelCall
from traitgraph.readers.traces.span import moment
from traitgraph.readers.values import ids, storable
from traitgraph.readers.values.reading import Reading


@dataclass(slots=True)
class _Lane:
    """The calls that speak to the user, or those of one subagent."""

    tip: Branch
    """After the latest call, and the results that its tools' spans hold."""
    after_output: Branch
    """After the latest call alone."""
    before_trace: Branch
    trace_id: str | None = None
    by_key: dict[int, Branch] = field(default_factory=dict)


class TracedConversation:
    """Collects a conversation's model calls, in the order in which they started."""

    def __init__(self, reading: Reading, name: str) -> None:
        self._conversation = TurnCollector(reading, name=name, turns_have_ids=True)
        self._lanes: dict[str | None, _Lane] = {}
        self._read_from: dict[str, Reading] = {}
        self._context_unknown: set[str] = set()

    def add(self, call: ModelCall, reading: Reading) -> None:
        """Add a call, which was read from that file."""
        for text in call.with_thinking:
            notice_stray_tag(reading, text)
        root = self._conversation.root
        lane = self._lanes.setdefault(call.served, _Lane(root, root, root))
        opens_trace = lane.trace_id != call.trace_id
        if opens_trace:
            lane.trace_id, lane.before_trace = call.trace_id, lane.tip
        branch = self._extended(*self._lead_up(call, lane, opens_trace=opens_trace))
        branch = self._extended(branch, [*call.tools_before, *call.hosted_tools])
        system = storable.trimmed(within_limit(call.system or ""))
        if (system or call.request) and system != branch.system:
            branch = branch._replace(system=system)
        if call.tool_definitions != branch.tool_definitions:
            branch = branch._replace(tool_definitions=call.tool_definitions)
        first, *other_choices = self._replies(call, reading, is_known=bool(call.request or branch.prompt))
        for choice in other_choices:
            self._conversation.add(choice, branch)
        lane.after_output = self._extended(branch, [first, *call.calls])
        lane.by_key.update(dict.fromkeys(keys_after(call), lane.after_output))
        lane.tip = self._extended(lane.after_output, call.results)

    def messages(self) -> Iterator[tuple[Reading, Message]]:
        """Yield the conversation's messages, each with the file that it came from."""
        # Only all of a session's spans show whether a call was tried again: see `unanswered`.
        self._conversation.drop_gaps()
        for message in self._conversation.take_messages():
            reading = self._read_from[message.id]
            if message.id in self._context_unknown:
                message = message.with_context(None)
            yield reading, message if message.source == reading.source else replace(message, source=reading.source)

    def _lead_up(self, call: ModelCall, lane: _Lane, *, opens_trace: bool) -> tuple[Branch, Sequence[Turn]]:
        """Return the branch that the call continues, and the turns that come between the two."""
        keys, new = split_request(call.request)
        if keys:
            known = next((lane.by_key[key] for key in keys if key in lane.by_key), None)
            if known and not lacks_retold_replies(known.turns, call.request):
                return known, new
            # The calls that gave this history are not in the input, or not on one branch.
            start = self._conversation.root._replace(latest=lane.tip.latest, latest_reply=lane.tip.latest_reply)
            return start, [turn._replace(is_recalled=turn.role == "assistant") for turn in call.request]
        if any(turn.role == "user" for turn in new):
            return lane.before_trace, new
        # The provider keeps the history, or the request was not recorded.
        asked = (call.asked_of_agent or [Turn("user", "")]) if opens_trace and not (new and lane.tip.prompt) else []
        return lane.after_output if new else lane.tip, [*asked, *new]

    def _extended(self, branch: Branch, turns: Iterable[Turn]) -> Branch:
        for turn in turns:
            is_only_context = turn.role != "assistant" or turn.is_recalled
            text = within_limit(turn.text) if is_only_context else turn.text
            branch = self._conversation.add(turn if text is turn.text else turn._replace(text=text), branch)
        return branch

    def _replies(self, call: ModelCall, reading: Reading, *, is_known: bool) -> list[Turn]:
        turns = []
        for choice, text in enumerate(call.replies or [""]):
            message_id = ids.global_id("span", call.trace_id, call.span_id, *[str(choice)] * bool(choice))
            self._read_from[message_id] = reading
            if call.request_was_cut or not is_known:
                self._context_unknown.add(message_id)
            turn = Turn(
                "assistant",
                text,
                calls=calls_among(call.calls),
                unknown_block=call.unknown_block,
                id=message_id,
                trial_key=call.trial_key,
                source_id=call.span_id or call.trace_id,
                agent=call.agent,
                time=moment(call.start),
                meta={**call.meta, "subagent": True} if call.served else call.meta,
            )
            turns.append(turn)
        return turns
