"""Finds the model calls that failed or said nothing, and the runs that crashed, that were not tried again."""

from collections.abc import Iterable, Sequence

from traitgraph.message import Message
from traitgraph.readers.traces.model_call import ModelCall
from traitgraph.readers.traces.span import moment
from traitgraph.readers.values import ids
from traitgraph.readers.values.reading import Reading, quoted
from traitgraph.readers.values.scratch import Scratch

TABLES = (
    "CREATE TABLE answered (key TEXT, start INTEGER, PRIMARY KEY (key, start))",
    "CREATE TABLE unanswered (key TEXT, start INTEGER, file INTEGER, body BLOB)",
)
_FAILED = "the model call failed"


def not_retried(blank: Iterable[ModelCall], answered: Sequence[ModelCall]) -> list[ModelCall]:
    """Return those of a trace's calls without output that are the last attempt at their prompt."""
    last_attempts = {(call.served, call.prompt): call for call in blank}
    return [call for call in last_attempts.values() if not any(_retries(later, call) for later in answered)]


def _retries(later: ModelCall, call: ModelCall) -> bool:
    is_same_prompt = later.prompt == call.prompt or None in (later.prompt, call.prompt)
    return later.start >= call.start and later.served == call.served and is_same_prompt


def not_run_again(crashes: Sequence[ModelCall], answered: Sequence[ModelCall]) -> list[ModelCall]:
    """Return those of a trace's crashes whose prompt no later run in it took up."""
    return [
        crash
        for crash in crashes
        if not any(
            later.start > crash.start and later.conversation == crash.conversation and _retries(later, crash)
            for later in answered
        )
    ]


def note_answered(scratch: Scratch, calls: Iterable[ModelCall], gaps: Iterable[ModelCall]) -> None:
    """Note the calls that may be a retry, in a trace of its own, of a call of the same session."""
    # An attempt that crashed makes up for none before it.
    crashed = {gap.trial_key for gap in gaps if gap.error}
    in_order = sorted(calls, key=lambda call: call.start)
    for key, start in {call.trial_key: call.start for call in in_order if call.conversation and call.prompt}.items():
        if key not in crashed:
            scratch.run("INSERT OR IGNORE INTO answered VALUES (?, ?)", (key, start))


def put_aside(reading: Reading, where: str, call: ModelCall) -> None:
    """Keep a call without output until all traces are read."""
    if not call.served or reading.options.subagents:
        row = (call.trial_key, call.start, reading.number, reading.scratch.sealed((where, call)))
        reading.scratch.run("INSERT INTO unanswered VALUES (?, ?, ?, ?)", row)


def note_gaps(scratch: Scratch, files: dict[int, Reading]) -> None:
    """Note a gap for each call that was put aside, unless its session asked the same again and was answered."""
    left = (
        "SELECT file, body FROM unanswered AS blank WHERE NOT EXISTS "
        "(SELECT 1 FROM answered WHERE key = blank.key AND start > blank.start) ORDER BY start, rowid"
    )
    for number, body in scratch.run(left):
        reading, (where, call) = files[number], scratch.unsealed(body)
        blank = Message(
            id=ids.global_id("span", call.trace_id, call.span_id),
            content="",
            prompt=call.prompt,
            agent=reading.agent(call.agent),
            source=reading.source,
            source_id=call.span_id or call.trace_id,
            conversation=call.conversation or call.trace_id,
            created_at=moment(call.start),
            meta={**call.meta, "subagent": True} if call.served else call.meta,
            trial_key=call.trial_key,
        )
        reading.gaps.add(
            f"{where}, span {quoted(call.span_id)}", blank, call.error or (_FAILED if call.failed else None)
        )
