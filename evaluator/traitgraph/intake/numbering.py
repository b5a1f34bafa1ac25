"""Holds back the rows and conversations of an input until all are read, and then hands them over with their ids."""

import pickle
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeAlias

from traitgraph.intake.occurrences import Placed, place
from traitgraph.intake.sightings import Sighting, hash_of_words, sighting_of, stored_sightings
from traitgraph.intake.trials import LoggedTrial, ReadMessage, trials_among
from traitgraph.message import Message
from traitgraph.store.selecting import PAGE
from traitgraph_graph.store import Store

_SCHEMA = """
CREATE TABLE waiting (number INTEGER PRIMARY KEY, file INTEGER, family TEXT, record TEXT, facts BLOB);
CREATE TABLE placed (id TEXT PRIMARY KEY, first_id TEXT, follows TEXT, file INTEGER, sighting BLOB);
CREATE INDEX placed_by_first_id ON placed (first_id);
CREATE INDEX placed_by_follows ON placed (follows) WHERE follows IS NOT NULL;
"""
_PLACED = """
SELECT file, sighting, (SELECT id FROM placed AS later WHERE later.follows = placed.id) FROM placed WHERE first_id = ?
"""

_Family: TypeAlias = tuple[int, list[LoggedTrial]]
"""A file's records that may be occurrences of the same: they have one name, or else the same first message."""


class Numbering:
    """The tables of a temporary database that count the occurrences of messages."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._database.executescript(_SCHEMA)
        self._latest: tuple[object, str] = (None, "")
        """The last record that was held back, and its family."""

    def hold(self, number: int, message: Message) -> None:
        """Hold back a message that has a record, by its place in the input."""
        assert message.record
        file, record, has_id = message.record
        if self._latest[0] != message.record:
            self._latest = message.record, message.conversation if has_id and message.conversation else message.id
        row = ReadMessage(number, sighting_of(message), hash_of_words(message.prompt), message.follows)
        facts = pickle.dumps((row, has_id, message.agent))
        self._database.execute(
            "INSERT INTO waiting VALUES (?, ?, ?, ?, ?)", (number, file, self._latest[1], record, facts)
        )

    def note_exported(self, message: Message) -> None:
        """Note an occurrence that has brought its id."""
        self._note(sighting_of(message), message.follows, -1)

    def places(self, store: Store | None, traits: Collection[str]) -> Iterator[Placed]:
        """Yield the place of each message that was held back. Each comes after the one that it follows."""
        for page in self._pages():
            first_ids = {each.id for _, trials in page for trial in trials for each in trial.messages}
            stored: defaultdict[str, list[Sighting]] = defaultdict(list)
            for each in stored_sightings(store, list(first_ids), traits) if store else ():
                stored[each.first_id].append(each)
            for file, trials in page:
                yield from self._place(file, trials, stored)

    def _place(self, file: int, trials: Sequence[LoggedTrial], stored: dict[str, list[Sighting]]) -> list[Placed]:
        known: dict[str, Sighting] = {}
        in_this_file = set()
        for first_id in dict.fromkeys(each.id for trial in trials for each in trial.messages):
            known |= {each.id: each for each in sorted(stored.get(first_id, ()), key=lambda each: each.id)}
            for its_file, body, follower in self._database.execute(_PLACED, (first_id,)):
                sighting: Sighting = pickle.loads(body)
                followers = [follower] if follower else known[sighting.id].followers if sighting.id in known else []
                known[sighting.id] = sighting._replace(followers=followers)
                in_this_file.update([sighting.id] * (its_file == file))
        placed = list(place(trials, list(known.values()), in_this_file))
        with_next_words = {trial: {each.id: each for each in trial.messages} for trial in trials}
        sightings = {
            row.number: with_next_words[trial].get(row.sighting.id, row.sighting)
            for trial in trials
            for record in trial.records
            for row in record
        }
        for each in placed:
            own = sightings[each.number]._replace(id=each.id, conversation=each.conversation, is_stored=each.is_stored)
            self._note(own, each.follows, file)
        return sorted(placed)

    def _note(self, sighting: Sighting, follows: str | None, file: int) -> None:
        row = (sighting.id, sighting.first_id, follows, file, pickle.dumps(sighting))
        self._database.execute("INSERT INTO placed VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET file = ?4", row)

    def _pages(self) -> Iterator[list[_Family]]:
        """Yield the families file by file, as many at a time as the store is asked about."""
        page: list[_Family] = []
        size = 0
        rows = self._database.execute("SELECT file, family, record, facts FROM waiting ORDER BY 1, 2, 3, number")
        for (file, _), family in groupby(rows, itemgetter(0, 1)):
            records = [_record([pickle.loads(row[3]) for row in own]) for _, own in groupby(family, itemgetter(2))]
            page.append((file, trials_among(records)))
            size += sum(len(each.messages) for each in records)
            if size >= 4 * PAGE:
                yield page
                page, size = [], 0
        if page:
            yield page


def _record(facts: Sequence[Any]) -> LoggedTrial:
    _, has_id, agent = facts[0]
    return LoggedTrial([[row for row, _, _ in facts]], has_id, agent)
