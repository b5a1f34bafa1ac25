"""Gives each occurrence of a message an id of its own, and each of a conversation a name.

Occurrences are counted within a file. Each is first matched to one that is known, from the store or an earlier file, so
a log and its copy add nothing and no label or column moves to another trial. The rest are new. Stores keep the ids and
names that are made here, and reading a file again must give the same.

They are numbered after all input is read, since only then can they be matched to stored ones whatever their order. A
conversation that gets another name stays on the same side of `tune`'s split.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from traitgraph.hashing import digest
from traitgraph.intake.sightings import Lookalikes, Sighting, conflict, likeness
from traitgraph.intake.trials import LoggedTrial
from traitgraph.readers.values import ids, storable
from traitgraph.redaction import MARK


class Placed(NamedTuple):
    """What a message of the input is to be stored as."""

    number: int
    id: str
    conversation: str | None
    follows: str | None
    is_stored: bool
    was_merged: bool = False
    """Whether the store has its conversation as one with another, as earlier versions stored those that open alike."""
    ends_now: bool = False
    """Whether all that follows it in the store belongs to that other."""


def is_held_out(conversation: str) -> bool:
    """Say on which side of a tuning's split a conversation is. A change would put seen labels into the test."""
    return int(digest(["held out", conversation], 8), 16) % 2 == 1


def place(trials: Sequence[LoggedTrial], known: Sequence[Sighting], in_this_file: set[str]) -> Iterator[Placed]:
    """Yield the place of every message of these trials. `known` are the occurrences of them that are held already.

    Those whose ids are `in_this_file` belong to other trials of the same file.
    """
    matches = _match(trials, [each for each in known if each.id not in in_this_file]) if known else {}
    if trials[0].last.conversation is None:
        return _place_rows(trials, matches, known)
    return _Conversations(matches, known, in_this_file).place(trials)


def _match(trials: Sequence[LoggedTrial], known: Sequence[Sighting]) -> dict[LoggedTrial, Sighting]:
    """Return, for each trial that is known already, the known occurrence of its last message or of an earlier one."""
    matches: dict[LoggedTrial, Sighting] = {}
    taken: set[str] = set()
    last_ids = {trial.last.id for trial in trials}
    ends = Lookalikes(((each, None) for each in known if not each.followers), lambda each, _: each.id in taken)
    inner = Lookalikes(
        ((each, None) for each in known if each.followers and each.first_id in last_ids),
        lambda each, _: each.id in taken,
    )
    # As it is known; grown since; an older copy of what is known.
    ways: list[tuple[Lookalikes[None], Callable[[LoggedTrial], Sequence[Sighting]]]] = [
        (ends, lambda trial: [trial.last]),
        (ends, lambda trial: trial.messages[-2::-1]),
        (inner, lambda trial: [trial.last]),
    ]
    known_ids = {each.first_id for each in known}
    for strictness in (2, 1, 0):
        for pool, messages_of in ways:
            for trial in (each for each in trials if each not in matches):
                for message in (each for each in messages_of(trial) if each.id in known_ids):

                    def fits(other: Sighting, _: None, trial: LoggedTrial = trial, own: Sighting = message) -> bool:
                        return _may_be(own, other, trial) and _agreement(own, other) >= strictness  # noqa: B023

                    if found := pool.most_like(message, fits):
                        matches[trial] = found[0]
                        taken.add(found[0].id)
                        break
    return matches


def _may_be(own: Sighting, other: Sighting, trial: LoggedTrial) -> bool:
    """Say whether a known message can be this one, though a file may have corrected its columns since."""
    has_parted = conflict(own.next_words, other.next_words) or conflict(own.case, other.case)
    is_same_file = other.file is not None and own.file == other.file
    # The time of a conversation that has grown may be that of its latest turn.
    is_of_same_length = own.id == trial.last.id and not other.followers
    was_said_again = is_of_same_length and not is_same_file and conflict(own.minute, other.minute)
    return not conflict(own.trial, other.trial) and (trial.has_id or not (has_parted or was_said_again))


def _agreement(own: Sighting, other: Sighting) -> int:
    """Return 2 if two sightings differ in no value, 1 if only in times or scores, and else 0."""
    if any(conflict(value, other.values.get(name)) for name, value in own.columns.items()):
        return 0
    return 2 if own.values == other.values else 1


def _place_rows(
    trials: Sequence[LoggedTrial], matches: dict[LoggedTrial, Sighting], known: Sequence[Sighting]
) -> Iterator[Placed]:
    first, taken = trials[0].last.id, {each.id for each in known}
    numbered = (first if number == 1 else ids.global_id("occurrence", first, str(number)) for number in count(1))
    free = (id for id in numbered if id not in taken)
    for trial in trials:
        match = matches.get(trial)
        id = match.id if match else next(free)
        for (row,) in trial.records:
            yield Placed(row.number, id, None, None, is_stored=bool(match and match.is_stored))


class _Conversations:
    """Names some conversations that share a name or an opening, and shares out the ids of their messages."""

    def __init__(self, matches: dict[LoggedTrial, Sighting], known: Sequence[Sighting], in_this_file: set[str]) -> None:
        self._matches = matches
        self._known = {(each.first_id, each.conversation): each for each in known if each.id not in in_this_file}
        self._held = {(each.first_id, each.conversation) for each in known}
        self._taken_ids = {each.id for each in known}
        self._names: dict[LoggedTrial, str] = {}
        self._taken_names: set[tuple[str | None, str | None]] = set()
        self._owned: dict[tuple[LoggedTrial, str], Sighting] = {}
        self._merged: set[LoggedTrial] = set()

    def place(self, trials: Sequence[LoggedTrial]) -> Iterator[Placed]:
        """Yield the place of every message of these trials."""
        by_stored_name: defaultdict[tuple[str | None, str | None], list[LoggedTrial]] = defaultdict(list)
        for trial in trials:
            if match := self._matches.get(trial):
                by_stored_name[trial.agent, match.conversation].append(trial)
        self._taken_names.update(by_stored_name)
        for (_, name), claimants in by_stored_name.items():
            self._share_out(name or "", claimants)
        for trial in trials:
            self._names[trial] = self._names.get(trial) or self._new_name(trial)
        given = {trial: {each.id: self._id_of(trial, each.id) for each in trial.messages} for trial in trials}
        in_use = {id for own in given.values() for id in own.values()} if self._merged else set()
        first_ids = {id for own in given.values() for id in own}
        for trial, own in given.items():
            last = self._owned.get((trial, trial.last.id))
            ends_now = trial in self._merged and last and last.is_marked_followed and in_use.issuperset(last.followers)
            for record in trial.records:
                before = None if record[0].follows in first_ids else record[0].follows
                for row in record:
                    # An earlier state may have a message that `--final-only` leaves out of the last.
                    id = own[row.sighting.id] = own.get(row.sighting.id) or self._id_of(trial, row.sighting.id)
                    owned = self._owned.get((trial, row.sighting.id))
                    yield Placed(
                        row.number,
                        id,
                        self._names[trial],
                        None if before == id else before,
                        is_stored=bool(owned and owned.is_stored),
                        was_merged=trial in self._merged,
                        ends_now=bool(ends_now) and row.sighting.id == trial.last.id,
                    )
                    before = id

    def _share_out(self, name: str, claimants: Sequence[LoggedTrial]) -> None:
        """Give each message that is known under a name to the trial whose columns it has. The first takes the name."""
        scores: dict[str, tuple[int, LoggedTrial]] = {}
        for trial in claimants:
            for message in trial.messages:
                known = self._known.get((message.id, name))
                if known and (score := likeness(message, known)) > scores.get(message.id, (-1, None))[0]:
                    scores[message.id] = score, trial
        self._owned |= {(trial, id): self._known[id, name] for id, (_, trial) in scores.items()}
        keeper = next((each for each in claimants if (each, each.messages[0].id) in self._owned), claimants[0])
        own_name = keeper.last.conversation or ""
        # A name that was stored with a secret in it is about to lose that.
        self._names[keeper] = own_name if MARK in own_name and MARK not in name else name
        if len(claimants) > 1:
            self._merged.update(claimants)

    def _new_name(self, trial: LoggedTrial) -> str:
        own = name = trial.last.conversation or ""
        is_taken = (trial.agent, own) in self._taken_names or any(
            (each.id, own) in self._held for each in trial.messages
        )
        for attempt in count() if is_taken else ():
            mark = digest([own, trial.last.id, attempt])
            name = storable.indexable(f"{own}~{mark[:6]}") if trial.has_id else mark
            is_free = (trial.agent, name) not in self._taken_names and (trial.last.id, name) not in self._held
            if is_free and is_held_out(name) == is_held_out(own):
                break
        self._taken_names.add((trial.agent, name))
        return name

    def _id_of(self, trial: LoggedTrial, first_id: str) -> str:
        if owned := self._owned.get((trial, first_id)):
            return owned.id
        if first_id in self._taken_ids:
            return ids.global_id("occurrence", first_id, self._names[trial])
        self._taken_ids.add(first_id)
        return first_id
