"""From the spans that were put aside to messages. Memory holds one trace, and then one conversation, at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from traitgraph.message import Message
from traitgraph.readers.traces import unanswered
from traitgraph.readers.traces.containers.registry import BY_FORMAT
from traitgraph.readers.traces.continuity import HistoryKeys, keys_after, split_request
from traitgraph.readers.traces.model_call import ModelCall
from traitgraph.readers.traces.sessions import TracedConversation
from traitgraph.readers.traces.span import Span, joined
from traitgraph.readers.traces.trace import TraceReading, read_trace
from traitgraph.readers.values import limits
from traitgraph.readers.values.reading import BadRecord, Reading, Rejected, quoted
from traitgraph.readers.values.scratch import Scratch

_TABLES = (
    "CREATE INDEX spans_by_trace ON spans (trace)",
    # A stretch is the calls of one trace that are in one conversation: nearly always, all of them.
    "CREATE TABLE stretches (start INTEGER, trace TEXT, session TEXT, keys BLOB, calls BLOB)",
    "CREATE TABLE endings (key INTEGER, is_continued INTEGER, start INTEGER, conversation TEXT)",
    "CREATE INDEX endings_by_key ON endings (key, is_continued, start DESC)",
    "CREATE TABLE conversations (name TEXT PRIMARY KEY)",
    "CREATE TABLE members (conversation TEXT, stretch INTEGER)",
    "CREATE INDEX members_by_conversation ON members (conversation)",
)
_CALLS_OF_CONVERSATION = (
    "SELECT calls FROM members CROSS JOIN stretches ON stretches.rowid = stretch "
    "WHERE conversation = ? ORDER BY members.rowid"
)


def assemble(files: Sequence[Reading]) -> Iterator[tuple[Reading, Message | Rejected]]:
    """Yield the messages in the files' traces, and a `Rejected` for each bad span, each with its file."""
    scratch, by_number = files[0].scratch, {reading.number: reading for reading in files}
    for statement in (*_TABLES, *unanswered.TABLES):
        scratch.run(statement)
    yield from _find_calls(scratch, by_number)
    unanswered.note_gaps(scratch, by_number)
    _group_into_conversations(scratch)
    for (name,) in scratch.run("SELECT name FROM conversations ORDER BY rowid"):
        conversation = None
        for (calls,) in scratch.run(_CALLS_OF_CONVERSATION, (name,)):
            for number, call in scratch.unsealed(calls):
                conversation = conversation or TracedConversation(by_number[number], name)
                conversation.add(call, by_number[number])
        yield from conversation.messages() if conversation else ()


def _find_calls(scratch: Scratch, files: Mapping[int, Reading]) -> Iterator[tuple[Reading, Rejected]]:
    """Read each trace, and put its model calls aside."""
    without_text: Counter[tuple[int, str]] = Counter()
    has_calls, latest = False, max(reading.latest_span for reading in files.values())
    takes_trace = next(iter(files.values())).options.takes_trace
    # In the order of the input, a trace is usually read soon after the one whose turns it repeats.
    for (trace_id,) in scratch.run("SELECT trace FROM spans GROUP BY trace ORDER BY min(rowid)"):
        parts: defaultdict[str, list[Span]] = defaultdict(list)
        places: dict[str, tuple[Reading, str]] = {}
        for number, where, body in scratch.run("SELECT file, place, body FROM spans WHERE trace = ?", (trace_id,)):
            span = Span._make(scratch.unsealed(body))
            parts[span.id].append(span)
            places.setdefault(span.id, (files[number], where))
        spans = list(map(joined, parts.values()))
        if takes_trace and not takes_trace(spans, latest):
            has_calls = True
            continue
        try:
            trace = read_trace(spans)
        except BadRecord as error:
            trace = TraceReading(faults={min(parts): f"its trace cannot be read: {error}"})
        for span_id, cause in trace.faults.items():
            reading, where = places[span_id]
            yield reading, reading.reject(f"{where}, span {quoted(span_id)} of trace {quoted(trace_id)}", cause)
        without_text.update((places[span_id][0].number, advice) for span_id, advice in trace.without_text.items())
        has_calls = has_calls or bool(trace.calls or trace.faults or trace.unanswered)
        _put_aside(scratch, [(places[call.span_id][0], call) for call in trace.calls])
        unanswered.note_answered(scratch, trace.calls, trace.unanswered)
        for call in trace.unanswered:
            unanswered.put_aside(*places[call.span_id], call)
    for (number, advice), count in without_text.items():
        calls = "1 model call has" if count == 1 else f"{count:,} model calls have"
        files[number].notice(
            f"{calls} no recorded text. {BY_FORMAT[files[number].format].how_to_record_text or advice}"
        )
    for reading in () if has_calls or without_text else files.values():
        reading.notice("no span is a model call by any convention that traitgraph knows")


def _put_aside(scratch: Scratch, calls: Sequence[tuple[Reading, ModelCall]]) -> None:
    stretches: defaultdict[str | None, list[tuple[int, ModelCall]]] = defaultdict(list)
    for reading, call in calls:
        if call.lost_turns:
            reading.notice("some requests have a turn whose role is not known; it is left out of the context")
        if call.request_was_cut and call.lost_attributes and call.replies:
            reading.notice(
                "some replies have no context, as their spans say that attributes were dropped. "
                "Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT"
            )
        elif call.request_was_cut and call.replies:
            reading.notice("some replies have no prompt or context, as their requests were cut short or cannot be read")
        if call.has_too_many_attributes:
            reading.notice(f"some spans have over {limits.ATTRIBUTES} attributes of their own; the rest are left out")
        if not call.served or (reading.takes_subagents() if call.replies else reading.options.subagents):
            stretches[call.conversation].append((reading.number, call))
    for session, stretch in stretches.items():
        own = [call for _, call in stretch if not call.served] or [call for _, call in stretch]
        # Without a session's id, only the history that a request repeats links it to an earlier trace.
        keys = None if session else (split_request(own[0].request)[0], [keys_after(call) for call in own[-3:]])
        name = calls[0][0].redactor.name
        row = (own[0].start, name(own[0].trace_id), session and name(session), *map(scratch.sealed, (keys, stretch)))
        scratch.run("INSERT INTO stretches VALUES (?, ?, ?, ?, ?)", row)


def _group_into_conversations(scratch: Scratch) -> None:
    """Give each stretch its conversation: its session, that of the stretch it continues, or a new one."""
    in_order = scratch.run("SELECT rowid, start, trace, session, keys FROM stretches ORDER BY start, trace, session")
    for stretch, start, trace_id, session, keys in in_order:
        repeated, endings = scratch.unsealed(keys) or (None, [])
        name = session or (repeated and _continued(scratch, repeated)) or trace_id
        scratch.run("INSERT OR IGNORE INTO conversations VALUES (?)", (name,))
        scratch.run("INSERT INTO members VALUES (?, ?)", (name, stretch))
        for key in (key for ending in endings for key in (ending.with_results, ending.with_prompts)):
            scratch.run("INSERT INTO endings VALUES (?, 0, ?, ?)", (key, start, name))


def _continued(scratch: Scratch, repeated: HistoryKeys) -> str | None:
    """Return the conversation whose history a request repeats, the latest that has not gone on if there are several."""
    for key in (repeated.with_results, repeated.with_prompts):
        query = "SELECT rowid, conversation FROM endings WHERE key = ? ORDER BY is_continued, start DESC LIMIT 2"
        found = scratch.run(query, (key,)).fetchall()
        # Conversations that differ only in their tools' results may be different people's.
        if found and (key == repeated.with_results or len(found) == 1):
            scratch.run("UPDATE endings SET is_continued = 1 WHERE rowid = ?", (found[0][0],))
            return str(found[0][1])
    return None
