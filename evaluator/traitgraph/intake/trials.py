"""Sorts a file's records into trials: the distinct conversations, or lone rows, that they stand for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from traitgraph.intake.sightings import Lookalikes, Sighting, conflict


class ReadMessage(NamedTuple):
    """A message of a record, by its place in the input."""

    number: int
    sighting: Sighting
    prompt: str | None
    """As `next_words` are hashed."""
    follows: str | None


@dataclass(eq=False)
class LoggedTrial:
    """One occurrence of a conversation or of a lone row."""

    records: list[list[ReadMessage]]
    """The longest first. The others repeat it, or are earlier states of it, as in a log of requests."""
    has_id: bool
    agent: str | None
    messages: list[Sighting] = field(init=False)
    """Each message once, in order."""

    def __post_init__(self) -> None:
        distinct = list({each.sighting.id: each for each in self.records[0]}.values())
        following = (each.prompt for each in distinct[1:])
        self.messages = [each.sighting._replace(next_words=words) for each, words in zip(distinct, following)]  # noqa: B905
        self.messages.append(distinct[-1].sighting)

    @property
    def last(self) -> Sighting:
        return self.messages[-1]


def trials_among(records: Iterable[LoggedTrial]) -> list[LoggedTrial]:
    """Return the distinct trials among records that open alike or share an id, in an order that no shuffle changes."""
    ordered = [part for record in records for part in _split_by_columns(record)]
    if len(ordered) == 1:
        return ordered
    ordered.sort(key=lambda each: (-len(each.messages), _order(each.last)))
    last_ids = {each.last.id for each in ordered}
    offered = [
        (message, trial)
        for trial in ordered
        for message in trial.messages
        if message.id in last_ids and (trial.has_id or message is not trial.last)
    ]
    kept: dict[LoggedTrial, None] = {}
    absorbed: set[LoggedTrial] = set()
    filled: set[tuple[LoggedTrial, str]] = set()
    hosts = Lookalikes(offered, lambda message, trial: trial in absorbed or (trial, message.id) in filled)
    for record in ordered:

        def fits(message: Sighting, host: LoggedTrial, record: LoggedTrial = record) -> bool:
            return host in kept and _is_part_of(record.last, message, is_last=message is host.last)

        if found := hosts.most_like(record.last, fits):
            found[1].records += record.records
            absorbed.add(record)
            # With no id, two equal records are two conversations, and so cannot both be an earlier state of one.
            filled.update([] if record.has_id else [(found[1], record.last.id)])
        else:
            kept[record] = None
    return list(kept)


def _order(last: Sighting) -> tuple[object, ...]:
    trial = last.trial or ""
    return len(trial), trial, sorted(last.columns.items()), last.id, sorted(last.values.items()), last.next_words or ""


def _is_part_of(last: Sighting, same: Sighting, *, is_last: bool) -> bool:
    """Say whether a record that ends in `last` only repeats, or leads up to, one that has the `same` message."""
    if conflict(last.next_words, same.next_words):
        return False
    if is_last:
        return last.columns == same.columns
    return not any(conflict(value, same.values.get(name)) for name, value in last.lasting_columns.items())


def _split_by_columns(record: LoggedTrial) -> Iterator[LoggedTrial]:
    """Yield the conversations in rows that share a conversation's name: several, if a column tells equal rows apart."""
    (rows,) = record.records
    columns = _columns_that_differ(rows) if len(rows) > len(record.messages) else []
    parts: defaultdict[tuple[str | None, ...], list[ReadMessage]] = defaultdict(list)
    for row in rows if columns else ():
        parts[tuple(map(row.sighting.values.get, columns))].append(row)
    yield from (LoggedTrial([part], record.has_id, record.agent) for part in parts.values()) if parts else [record]


def _columns_that_differ(rows: Sequence[ReadMessage]) -> list[str]:
    """Return the columns in which all equal rows that differ do so or, failing that, in which any do."""
    first: dict[str, dict[str, str]] = {}
    differences = []
    for row in rows:
        own = row.sighting.columns
        if differing := {name for name, _ in first.setdefault(row.sighting.id, own).items() ^ own.items()}:
            differences.append(differing)
    return sorted(set.intersection(*differences) or set.union(*differences)) if differences else []
