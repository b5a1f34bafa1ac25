"""The results of OpenAI's and Anthropic's batch APIs: one line for each request, without its prompt."""

from collections.abc import Mapping

from traitgraph.message import Message
from traitgraph.readers.chats.chat_messages import turns_in
from traitgraph.readers.chats.providers import response_field, response_in
from traitgraph.readers.chats.thinking import notice_stray_tag, without_thinking
from traitgraph.readers.values import ids, storable
from traitgraph.readers.values.dates import time_or_none
from traitgraph.readers.values.json_values import as_object, at, first
from traitgraph.readers.values.reading import Reading, quoted


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record is the result of one request in a batch."""
    is_openai = "status_code" in as_object(record.get("response")) or (
        not record.get("response") and at(record, "error", "code")
    )
    return "custom_id" in record and bool(is_openai or at(record, "result", "type"))


def read_result(reading: Reading, record: Mapping[str, object]) -> list[Message]:
    """Return the result's replies, whose context is not known. If it has none, note a gap."""
    source_id, result = storable.name(record["custom_id"]), first(record, "response", "result")
    said = response_in(result)
    agent = reading.agent(storable.name(response_field(result, "model")))
    usage = as_object(response_field(result, "usage"))
    meta = {
        "input_tokens": first(usage, "input_tokens", "prompt_tokens"),
        "output_tokens": first(usage, "output_tokens", "completion_tokens"),
    }
    turns = [turn for turn in turns_in(said or ()) if turn.role == "assistant"]
    texts = [text for turn in turns if (text := storable.trimmed(without_thinking(turn.text)))]
    for turn in turns:
        notice_stray_tag(reading, turn.text)

    def message(text: str, choice: int = 0) -> Message:
        return Message(
            id=ids.row_id(source_id=source_id, agent=agent, prompt=None, content=text),
            content=storable.whole(text),
            agent=agent,
            source=reading.source,
            source_id=source_id,
            created_at=time_or_none(response_field(result, "created", "created_at")),
            meta=storable.meta({**meta, "choice": choice if len(texts) > 1 else None}),
            trial_key=ids.trial_key("batch", source_id),
            record=reading.new_record(has_id=True),
        )

    if not texts and (calls := [call for turn in turns for call in turn.calls]):
        texts = ["\n".join(calls)] if reading.options.actions else []
        reading.actions_left_out += not texts
    elif not texts:
        where = f"{reading.where}, request {quoted(source_id)}"
        reading.gaps.add(where, message(""), _failure(record, result) if said is None else None)
    return [message(text, choice) for choice, text in enumerate(texts)]


def _failure(record: Mapping[str, object], result: object) -> str:
    error = record.get("error") or response_field(result, "error")
    status = at(result, "status_code")
    state = (
        f"status {storable.as_written(status)[:10]}"
        if status
        else f"it is marked {quoted(at(result, 'type') or at(error, 'code'))}"
    )
    explanation = at(error, "message") or at(error, "error", "message")
    return f"{state}, {quoted(explanation)}" if explanation else state
