"""Takes apart a record of a label file: what it says of the message, and what each rater answered.

A plain table has both in one row. Label Studio and Argilla keep several raters' answers in one record.

In Label Studio's JSON, the id and the text come from the task's `data`, a text area is the note, and an annotator's
latest annotation counts. In its JSON-MIN and CSV, `id` may be the task's number, so the file needs the text, another
column of ids, or `--map id=id`. Annotator 1 of two installations is one rater, unless each file is given with `--map
rater=`. Of Argilla's flat export only submitted responses count. Where its nested export does not say which are drafts,
pending records are left out.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from traitgraph.readers.values import storable
from traitgraph.readers.values.json_values import as_object, first, objects, parsed
from traitgraph.readers.values.reading import BadRecord

NamedCells: TypeAlias = Mapping[str, object]

RESPONSES = ".responses"
"""Argilla's flat export has a question's answers in a column that ends so."""
_RESULT_KEYS = ("choices", "rating", "number", "text", "taxonomy")
_NOT_SUBMITTED = ("draft", "discarded")
_NO_STATUS = (
    "this export does not say which answers are drafts, so only completed records were read. "
    "Argilla's `to_list(flatten=True)` does say"
)


@dataclass(frozen=True, kw_only=True)
class Annotation:
    """One rater's answers about one message."""

    answers: NamedCells
    """By question."""
    rater: object = None
    """As the tool names them. In a plain table, one of the answers may."""
    free_text: Sequence[str] = ()
    """The questions that were answered in a text box."""


@dataclass(frozen=True, kw_only=True)
class Task:
    """One record of a label file."""

    about: NamedCells
    """What the raters were given. A tool's task may hold the judge's scores here, which are no labels."""
    annotations: Sequence[Annotation] = ()
    unfinished: int = 0
    """The annotations that were cancelled, discarded or left as drafts."""
    notice: str | None = None


def task_in(record: NamedCells) -> Task:
    """Return what a record holds, whichever tool wrote it. Raises `BadRecord` if its parts do not fit together."""
    if isinstance(record.get("data"), Mapping) and isinstance(record.get("annotations"), list):
        return _label_studio(record)
    if any(name.endswith(RESPONSES) for name in record):
        return _argilla(record, _flat_responses(record))
    if "_server_id" in record and "fields" not in record:
        # A flat record that nobody has answered.
        return Task(about=record)
    if isinstance(record.get("fields"), Mapping) and "responses" in record:
        return _nested_argilla(record)
    if any(_is_response(each) for cell in record.values() for each in objects(cell)):
        return _argilla(record, _responses_by_question(record))
    return Task(about=record, annotations=[Annotation(answers=record)])


def answer_in(cell: object) -> object:
    """Return the answer in a cell without what Label Studio puts around it, as in `[{"rating": 4}]`."""
    value = parsed(cell)
    if isinstance(value, list) and len(value) <= 1:
        return answer_in(value[0]) if value else None
    if isinstance(value, Mapping):
        return next((answer_in(value[key]) for key in _RESULT_KEYS if key in value), cell)
    return value


def _label_studio(task: NamedCells) -> Task:
    """Read a task of the full JSON export. Of a rater's several annotations, the latest counts."""
    given = objects(task["annotations"])
    finished = [each for each in given if not first(each, "was_cancelled", "skipped")]
    latest: dict[str, Annotation] = {}
    for annotation in sorted(finished, key=lambda each: str(first(each, "updated_at", "created_at") or "")):
        results = [each for each in objects(annotation.get("result")) if "from_name" in each]
        answers: dict[str, list[object]] = defaultdict(list)
        for result in results:
            answers[str(result["from_name"])].append(result.get("value"))
        user = annotation.get("completed_by")
        rater = first(user, "email", "id") if isinstance(user, Mapping) else user
        # Annotations that name nobody may be by different people, so none replaces another.
        latest[f"unnamed {len(latest)}" if rater is None else str(rater)] = Annotation(
            answers=answers,
            rater=rater,
            free_text=[str(each["from_name"]) for each in results if each.get("type") == "textarea"],
        )
    return Task(about=as_object(task["data"]), annotations=list(latest.values()), unfinished=len(given) - len(finished))


def _argilla(about: NamedCells, responses: Iterable[tuple[str, NamedCells]], notice: str | None = None) -> Task:
    """Gather the responses, each to one question, by the user who gave them."""
    by_user: dict[str | None, dict[str, object]] = defaultdict(dict)
    unfinished = set()
    for question, response in responses:
        user = storable.name(response.get("user_id"))
        if response.get("status") in _NOT_SUBMITTED:
            unfinished.add(user)
        elif by_user[user].setdefault(question, response.get("value")) != response.get("value"):
            raise BadRecord(f"{question} has several answers, and no different user for each")
    annotations = [Annotation(answers=answers, rater=user) for user, answers in by_user.items()]
    return Task(about=about, annotations=annotations, unfinished=len(unfinished), notice=notice)


def _flat_responses(record: NamedCells) -> Iterator[tuple[str, NamedCells]]:
    for name in record:
        if name.endswith(RESPONSES) and (values := _items(record[name])):
            users, statuses = (
                _items(record.get(f"{name}.{key}")) or [None] * len(values) for key in ("users", "status")
            )
            if not len(values) == len(users) == len(statuses):
                raise BadRecord(f"{name} does not have one user and one status for each answer")
            for value, user, status in zip(values, users, statuses, strict=True):
                yield name.removesuffix(RESPONSES), {"value": value, "user_id": user, "status": status}


def _items(cell: object) -> Sequence[object]:
    """Return the items of a list, which a CSV file holds as JSON or as Python or NumPy print it."""
    value = parsed(cell)
    if isinstance(value, str) and value.startswith("["):
        try:
            value = ast.literal_eval(
                re.sub(r"""(?<=['"\d.])\s+(?=['"\d])""", ",", value) if "," not in value else value
            )
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            raise BadRecord("a list of answers cannot be read; export the records as JSON") from None
    return value if isinstance(value, list) else [] if storable.is_blank(value) else [value]


def _nested_argilla(record: NamedCells) -> Task:
    """Read a record whose responses are by question, as in Argilla 2, or by user, as in Argilla 1."""
    ids = {"id": first(record, "external_id", "id")}
    about = {**ids, **as_object(record.get("metadata")), **as_object(record["fields"])}
    responses = [
        *_responses_by_question(as_object(record["responses"])),
        *(
            (question, {**response, **as_object(answer)})
            for response in objects(record["responses"])
            for question, answer in as_object(response.get("values")).items()
        ),
    ]
    if all("status" in response for _, response in responses):
        return _argilla(about, responses)
    status = "draft" if record.get("status") == "pending" else "submitted"
    return _argilla(about, ((question, {"status": status, **each}) for question, each in responses), _NO_STATUS)


def _responses_by_question(cells: NamedCells) -> Iterator[tuple[str, NamedCells]]:
    return ((name, each) for name, cell in cells.items() for each in objects(cell) if _is_response(each))


def _is_response(value: NamedCells) -> bool:
    return "user_id" in value and "value" in value
