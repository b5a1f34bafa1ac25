"""promptfoo's results: one row for each prompt, provider and test."""

import re
from collections.abc import Mapping, Sequence

from traitgraph.hashing import digest
from traitgraph.message import Message
from traitgraph.readers.chats.cells import calls_in, reply_text
from traitgraph.readers.chats.chat_messages import prompt_in, reply_in
from traitgraph.readers.chats.references import reference_in, reference_text
from traitgraph.readers.chats.row_context import context_of_row
from traitgraph.readers.chats.thinking import notice_stray_tag
from traitgraph.readers.chats.turns import error_text
from traitgraph.readers.values import ids, storable
from traitgraph.readers.values.json_values import as_object, at, first, objects, parsed
from traitgraph.readers.values.reading import Reading
from traitgraph.readers.values.trials import case_name

_ASSERTS_AN_ANSWER = ("equals", "similar", "factuality", "model-graded-factuality", "levenshtein", "rouge-n", "bleu")
_FAILED_ASSERTION = 1
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def path_to_rows(document: Mapping[str, object]) -> Sequence[str] | None:
    """Return the keys that lead to the list of results, or `None` if the document is not promptfoo's."""
    for path in (("results", "results"), ("results",)):
        rows = at(document, *path)
        if any(map(recognises, objects(rows))) or (rows == [] and ("evalId" in document or len(path) == 2)):
            return path
    return None


def recognises(record: Mapping[str, object]) -> bool:
    """Return whether the record is one of promptfoo's results."""
    return "raw" in as_object(record.get("prompt")) and ("provider" in record or "response" in record)


def read_result(reading: Reading, row: Mapping[str, object]) -> list[Message]:
    """Return the result's reply as a list of one message. If it has none, note a gap.

    A row's `error` is often only a failed assertion, so a reply is read whenever there is one.
    """
    output = at(row, "response", "output")
    hashed, content = storable.trimmed(reply_in(output)), reply_text(output)
    notice_stray_tag(reading, hashed)
    prompt = storable.trimmed(_prompt(at(row, "prompt", "raw")))
    provider = row.get("provider")
    agent = reading.agent(storable.name(first(provider, "label", "id") if isinstance(provider, Mapping) else provider))
    source_id = storable.name(row.get("id"))
    variables = as_object(row.get("vars") or at(row, "testCase", "vars"))
    reference = reference_in(variables, reading.options.mapping)
    reading.roles_filled.update(["reference"] if reference else [])
    meta = {
        "success": row.get("success"),
        "score": row.get("score"),
        "latency_ms": row.get("latencyMs"),
        "prompt_label": at(row, "prompt", "label"),
        **{f"var_{name}": value for name, value in variables.items()},
    }
    message = Message(
        id=ids.row_id(source_id=source_id, agent=agent, prompt=prompt, content=hashed or content or ""),
        content=content or "",
        prompt=prompt,
        context=context_of_row(
            prompt=prompt,
            prompt_cell=at(row, "prompt", "raw"),
            reference=reference or _asserted_answer(row, variables),
        ),
        agent=agent,
        source=reading.source,
        source_id=source_id,
        # A test's number changes with each repeat, and whenever one is added before it.
        case=digest(storable.meta(variables)) if variables else case_name(row.get("testIdx")),
        record=reading.new_record(has_id=source_id is not None),
        meta=storable.meta(meta),
        # A row's own id is new in each run.
        trial_key=ids.trial_key("promptfoo", prompt, storable.meta(variables)),
    )
    if content:
        return [message]
    if calls_in(output):
        reading.actions_left_out += 1
    else:
        failed_a_test = row.get("failureReason") == _FAILED_ASSERTION
        error = at(row, "response", "error") or (None if failed_a_test else row.get("error"))
        reading.gaps.add(reading.where, message, error_text(error))
    return []


def _prompt(raw: object) -> object:
    """Return what the user said in a raw prompt. A chat prompt is stored as JSON inside the string."""
    asked = prompt_in(parsed(raw))
    return asked if isinstance(asked, str) else raw


def _asserted_answer(row: Mapping[str, object], variables: Mapping[str, object]) -> str | None:
    """Return the answer with which one of the test's assertions compares the whole reply, if one does."""
    for assertion in objects(at(row, "testCase", "assert")):
        if assertion.get("type") in _ASSERTS_AN_ANSWER and (answer := reference_text(assertion.get("value"))):
            filled = _VARIABLE.sub(lambda match: storable.trimmed(variables.get(match[1])) or match[0], answer)
            # What is left of a template, or the name of a file, is not the answer.
            return None if "{{" in filled or filled.startswith("file://") else filled
    return None
