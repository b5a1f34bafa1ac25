"""What tells one occurrence of a message from another, and how the most alike of many is found."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from traitgraph.context import backwards
from traitgraph.hashing import digest
from traitgraph.intake.clashes import UNNAMED_SOURCES
from traitgraph.message import Message, MetaValue
from traitgraph.readers.values.storable import as_written
from traitgraph.readers.values.trials import trial_in, usual_case
from traitgraph.redaction import MARK
from traitgraph.store.messages import stored_occurrences
from traitgraph.store.properties import CONTEXT_HASH, META, SCORE
from traitgraph_graph.store import Store

T = TypeVar("T")

_TIME_OR_SCORE = re.compile(r"(?:.*_)?(?:at|time|timestamp|date|datetime|created|updated|score)|(?:trait|score)_.*")
_OF_ONE_REQUEST = re.compile(
    r"(?:.*_)?(?:latency|duration|elapsed|ms|seconds|tokens|cost|turns?|steps?|(?:request|response|span|trace)_id)(?:_.*)?"
)
_STORED = (
    "repeats",
    "conversation",
    "followed",
    "source",
    "watch",
    "evidence",
    *map(CONTEXT_HASH.key, ("reference", "ending_tools")),
)
_MOST_COMPARED = 50


class Sighting(NamedTuple):
    """A message, in the input or in the store, without its texts."""

    id: str
    first_id: str
    """The id of its first occurrence, which is the one that a reader gives to them all."""
    conversation: str | None
    values: Mapping[str, str]
    """Its columns, time, scores and ending, by their names as properties. Long ones are hashed."""
    trial: str | None
    case: str | None
    next_words: str | None
    """A hash of what the user said next, if anything, and if no secret was taken out of it."""
    followers: Sequence[str] = ()
    is_marked_followed: bool = False
    is_stored: bool = False
    file: str | None = None
    """Where it was read, if that is a file which may be corrected and read again. A watched log is none."""

    @property
    def minute(self) -> int | None:
        """When it was written. A spreadsheet's copy of a log may have lost the seconds."""
        return int(self.values["time"]) // 60 if "time" in self.values else None

    @property
    def columns(self) -> dict[str, str]:
        """The values that make two rows with one id two messages: all but times and scores."""
        return {name: value for name, value in self.values.items() if _tells_apart(name)}

    @property
    def lasting_columns(self) -> dict[str, str]:
        """Those of the `columns` that are the same in each request of a conversation, unlike its latency."""
        return {name: value for name, value in self.columns.items() if not _OF_ONE_REQUEST.fullmatch(name)}


@lru_cache(maxsize=4096)
def _tells_apart(name: str) -> bool:
    if name.startswith(META.prefix):
        return not _TIME_OR_SCORE.fullmatch(name.removeprefix(META.prefix))
    return name in ("evidence", CONTEXT_HASH.key("reference"))


def sighting_of(message: Message) -> Sighting:
    """Return a message that was just read as a sighting. Only a last message's `next_words` are known yet."""
    context = message.context
    after, reference = (context.after, context.reference) if context else (None, None)
    others = {
        "time": message.created_at and int(message.created_at.timestamp()),
        "evidence": message.evidence,
        CONTEXT_HASH.key("reference"): reference and digest(reference),
        CONTEXT_HASH.key("ending_tools"): after and after.id,
    }
    return Sighting(
        id=message.id,
        first_id=message.repeats or message.id,
        conversation=message.conversation,
        values=_values(message.meta, others | SCORE.keyed(message.scores)),
        trial=trial_in(message.meta),
        case=usual_case(message.meta),
        next_words=hash_of_words(next((turn.text for turn in backwards(after) if turn.kind == "user"), None)),
        file=_as_file(message.source),
    )


def stored_sightings(store: Store, first_ids: Sequence[str], traits: Collection[str]) -> Iterator[Sighting]:
    """Yield every stored occurrence of these messages, with its scores on these traits."""
    for row in stored_occurrences(store, first_ids, [*_STORED, *map(SCORE.key, traits)]):
        node = row["node"]
        meta, first_id = META.within(node), node.pop("repeats", row["id"])
        conversation, is_followed = node.pop("conversation", None), node.pop("followed", False)
        source, is_watched = node.pop("source", None), node.pop("watch", None)
        yield Sighting(
            id=row["id"],
            first_id=first_id,
            conversation=conversation,
            values=_values(meta, node | {"time": row["time"]}),
            trial=trial_in(meta),
            case=usual_case(meta),
            next_words=hash_of_words(row["next_words"]),
            followers=row["followers"],
            is_marked_followed=is_followed,
            is_stored=True,
            file=None if is_watched else _as_file(source),
        )


def _as_file(source: str | None) -> str | None:
    return None if source in UNNAMED_SOURCES else source


def hash_of_words(text: str | None) -> str | None:
    """Return a short hash of what a user said. Words with a stand-in have none: they may be stored with the secret."""
    return digest(text, 8) if text and MARK not in text else None


def _values(meta: Mapping[str, MetaValue], others: Mapping[str, object]) -> dict[str, str]:
    texts = ((name, as_written(value)) for name, value in {**others, **META.keyed(meta)}.items() if value is not None)
    return {name: text if len(text) <= 32 else digest(text) for name, text in texts}


def conflict(one: Hashable | None, other: Hashable | None) -> bool:
    """Say whether two values are both known, and differ."""
    return one is not None and other is not None and one != other


def likeness(one: Sighting, other: Sighting) -> int:
    """Return how many things two sightings agree on. A column counts for more than a time or a score."""
    agreed = sum(1 + 9 * _tells_apart(name) for name, value in one.values.items() if other.values.get(name) == value)
    return agreed + (one.next_words == other.next_words) + (one.conversation == other.conversation)


class Lookalikes(Generic[T]):
    """Finds, among any number of occurrences of a message, the one that is most like another. Each has an owner."""

    def __init__(self, offered: Iterable[tuple[Sighting, T]], is_used_up: Callable[[Sighting, T], bool]) -> None:
        self._is_used_up = is_used_up
        self._by_key: defaultdict[Hashable, list[tuple[Sighting, T]]] = defaultdict(list)
        # Those that are used up are popped from the end, so the first on offer goes last.
        for sighting, owner in reversed(list(offered)):
            whole, single = self._keys(sighting)
            for key in (*whole, *single):
                self._by_key[key].append((sighting, owner))

    def most_like(self, wanted: Sighting, fits: Callable[[Sighting, T], bool]) -> tuple[Sighting, T] | None:
        """Return the best that fits, of those with all the same values or columns and those with its rarest value."""
        whole, single = ([found for key in keys if (found := self._left_under(key))] for keys in self._keys(wanted))
        lists = [*whole, *sorted(single, key=len)[:2]]
        compared = (each for found in lists for each in islice(reversed(found), _MOST_COMPARED))
        fitting = (each for each in compared if not self._is_used_up(*each) and fits(*each))
        return max(fitting, key=lambda each: likeness(wanted, each[0]), default=None)

    def _left_under(self, key: Hashable) -> list[tuple[Sighting, T]]:
        found = self._by_key.get(key, [])
        while found and self._is_used_up(*found[-1]):
            found.pop()
        return found

    @staticmethod
    def _keys(sighting: Sighting) -> tuple[list[Hashable], list[Hashable]]:
        id, values = sighting.first_id, sighting.values
        whole: list[Hashable] = [(id, frozenset(each.items())) for each in (values, sighting.columns)]
        hints = [("next words", sighting.next_words), ("conversation", sighting.conversation)]
        hints += [("minute", str(sighting.minute)), ("file", sighting.file)]
        return list(dict.fromkeys(whole)), [id, *((id, each) for each in (*values.items(), *hints))]
