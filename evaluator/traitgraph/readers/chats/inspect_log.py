"""Inspect's evaluation logs, as one JSON document or as the `.eval` zip."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from traitgraph.message import Message
from traitgraph.readers.chats.chat_messages import prompt_in, turns_of
from traitgraph.readers.chats.conversation import TurnCollector
from traitgraph.readers.chats.references import reference_text
from traitgraph.readers.chats.turns import error_text
from traitgraph.readers.files.decoding import TextFile
from traitgraph.readers.files.json_stream import Cursor, Malformed
from traitgraph.readers.files.unpacking import Archive
from traitgraph.readers.values import ids, storable
from traitgraph.readers.values.dates import time_or_none
from traitgraph.readers.values.json_values import as_list, as_object, at, first
from traitgraph.readers.values.reading import BadRecord, MessageOrRejection, Reading, Record, Rejected

# A log that is still being written has only the second.
_HEADERS = ("header.json", "_journal/start.json")
_ATTACHMENT = re.compile(r"(?:attachment|tc)://(\w+)")


def recognises(log: Mapping[str, object]) -> bool:
    """Return whether the JSON object is an Inspect log."""
    return "task" in as_object(log.get("eval")) or ("eval" in log and "samples" in log)


def is_eval_archive(archive: Archive) -> bool:
    """Return whether the zip file is an Inspect `.eval` log."""
    return any(name in archive.members for name in _HEADERS)


def read_archive(reading: Reading, archive: Archive) -> Iterator[MessageOrRejection]:
    """Return the messages and rejections of an `.eval` log, with its samples in numerical order."""

    def load(name: str) -> object:
        with TextFile(reading.source, partial(archive.open, name), "utf-8").open() as stream:
            return Cursor(f"{reading.source}/{name}", stream).value()

    def samples() -> Iterator[Record | Rejected]:
        names = [name for name in archive.members if name.startswith("samples/") and name.endswith(".json")]
        for name in sorted(names, key=lambda name: re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name)):
            try:
                yield Record(name, load(name))
            except Malformed as error:
                yield reading.reject(name, error.cause)

    header = load(next(name for name in _HEADERS if name in archive.members))
    return read_samples(reading, as_object(header), samples())


def read_samples(
    reading: Reading, log: Mapping[str, object], samples: Iterable[Record | Rejected]
) -> Iterator[MessageOrRejection]:
    """Yield the replies in a log's samples, and a `Rejected` for each bad sample."""
    reading.format = "inspect"
    for sample in samples:
        if isinstance(sample, Rejected):
            yield sample
            continue
        reading.where = sample.where
        try:
            yield from _messages(reading, as_object(log.get("eval")), as_object(sample.value))
        except BadRecord as error:
            yield reading.reject(sample.where, error)


def _messages(reading: Reading, run: Mapping[str, object], sample: Mapping[str, object]) -> list[Message]:
    """Return the replies in one sample, and note a gap if it crashed or has none.

    Only `messages` is read: `output` and `events` repeat it, and the events also hold a grader's calls.
    """
    error = error_text(sample.get("error"))
    if not isinstance(sample.get("messages"), list) and not error:
        raise BadRecord("the sample has no messages")
    source_id, epoch = storable.name(sample.get("id")), sample.get("epoch", 1)
    # A retried task keeps its task id and copies its finished samples, which so keep their ids.
    task = first(run, "task_id", "run_id", "task")
    scores = {f"score_{name}": at(score, "value") for name, score in as_object(sample.get("scores")).items()}
    name, agent = storable.name(f"{task}/{source_id}/{epoch}"), storable.name(run.get("model"))
    time = time_or_none(first(sample, "completed_at", "started_at") or run.get("created"))
    meta = storable.meta({"task": run.get("task"), "epoch": epoch, "target": sample.get("target"), **scores})
    conversation = TurnCollector(
        reading, name=name, time=time, meta=meta, reference=reference_text(sample.get("target") or None), case=source_id
    )
    attachments = as_object(sample.get("attachments") or at(sample, "transcript", "content"))

    def attached(text: str) -> str:
        return _ATTACHMENT.sub(lambda match: str(attachments.get(match[1], match[0])), text)

    has_acted = False
    for message in as_list(sample.get("messages")):
        for turn in turns_of(message):
            whole = turn._replace(
                text=attached(turn.text),
                hashed=turn.hashed and attached(turn.hashed),
                evidence=turn.evidence and attached(turn.evidence),
                calls=tuple(map(attached, turn.calls)),
            )
            conversation.add(whole._replace(source_id=source_id, agent=agent or turn.agent))
            has_acted = has_acted or bool(turn.calls)
    # A sample is one trial, so it has one key and at most one gap, however many turns it has.
    key = ids.trial_key("inspect", meta.get("task"), source_id, meta.get("epoch"))
    has_empty_reply = conversation.drop_gaps()
    messages = conversation.take_messages()
    if not (error or has_empty_reply) and (messages or has_acted):
        return [replace(message, trial_key=key) for message in messages]
    blank = Message(
        id=name or key,
        content="",
        prompt=conversation.tip.prompt or storable.trimmed(prompt_in(sample.get("input"))),
        agent=reading.agent(agent),
        source=reading.source,
        source_id=source_id,
        conversation=name,
        case=source_id,
        created_at=time,
        meta=meta,
        trial_key=key,
    )
    reading.gaps.add(reading.where, blank, error)
    return [replace(message, trial_key=None) for message in messages]
