"""Scores that are never promoted: people's labels, and the controls that a change is measured against."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.model import Trait
from traitgraph.rubric.scales import NOT_APPLICABLE, Value
from traitgraph.store.judgments import wanted_in
from traitgraph.store.selecting import PAGE
from traitgraph_graph.store import CypherFilter, Row, Store


@dataclass
class LabelsAndControls:
    """For one message and trait: the controls by fingerprint, and the labels by rater."""

    controls: dict[Fingerprint, Value] = field(default_factory=dict)
    labels: dict[str, tuple[Value, Fingerprint]] = field(default_factory=dict)
    notes: dict[str, str | None] = field(default_factory=dict)
    blind: dict[str, bool | None] = field(default_factory=dict)
    """By rater, whether the label was given without the judge's score in view. `None` when nobody knows."""
    sampled: dict[str, "LabelsAndControls"] = field(default_factory=dict)
    """By sample, the labels that were given for it on the present text. A label from elsewhere replaces none."""

    def labels_for(self, trait: Trait) -> dict[str, Value]:
        """Return, by rater, the labels that are on the trait's present scale."""
        today = Fingerprint.of_label(trait)
        return {rater: value for rater, (value, fingerprint) in self.labels.items() if fingerprint == today}


def consensus(labels: Iterable[Value]) -> Value | None:
    """Return what raters said between them: the commonest choice, or the mean of their numbers.

    It is not applicable only when most of them say so. Of choices that tie, the first rater's wins.
    """
    given = list(labels)
    applying = [each for each in given if each != NOT_APPLICABLE]
    if len(applying) * 2 < len(given):
        return NOT_APPLICABLE
    numbers = [each for each in applying if not isinstance(each, str)]
    return fmean(numbers) if numbers else next((each for each, _ in Counter(applying).most_common(1)), None)


def read_labels_and_controls(
    store: Store, ids: Sequence[str], renames: Mapping[str, str] | None = None
) -> Mapping[tuple[str, str], LabelsAndControls]:
    """Return the opinions by message and trait; empty ones too. A rater's later label replaces their earlier one.

    A label counts under its trait's later names as well: those that the store knows of, and those in `renames`.
    A rater's name counts in any letter case, and is given as it was first spelt.
    """
    earlier_names = {row["name"]: row["was"] for row in store.read("labels/renames")} | dict(renames or {})
    later_names = {was: name for name, was in earlier_names.items()}
    found: dict[tuple[str, str], LabelsAndControls] = defaultdict(LabelsAndControls)
    rows = store.read("evaluations/opinions", ids=list(ids), purposes=["control", "label"])
    raters = RaterNames(rater_files(store) if any(row["judgment"]["purpose"] == "label" for row in rows) else ())
    for row in rows:
        judgment = row["judgment"]
        wanted = wanted_in(judgment)
        for trait, stored in zip(judgment["scored"], judgment["scores"], strict=True):
            score = NOT_APPLICABLE if stored is None else stored
            if trait in wanted and judgment["purpose"] == "label":
                for name in _names_of(trait, later_names):
                    opinions, rater = found[row["id"], name], raters.first_spelling(judgment["rater"])
                    holders = [opinions]
                    if judgment["sample"] and row["same_text"]:
                        holders.append(opinions.sampled.setdefault(judgment["sample"], LabelsAndControls()))
                    for each in holders:
                        each.labels[rater] = score, wanted[trait]
                        each.notes[rater], each.blind[rater] = judgment["note"], judgment["blind"]
            elif trait in wanted:
                found[row["id"], trait].controls[wanted[trait]] = score
    return found


def labelled_messages(store: Store, within: CypherFilter) -> dict[str, str | None]:
    """Return the id of each selected message that has any label, with its conversation."""
    return {row["id"]: row["conversation"] for row in store.stream("labels/labelled", within)}


def _names_of(trait: str, later_names: Mapping[str, str]) -> list[str]:
    names = [trait]
    while (later := later_names.get(names[-1])) and later not in names:
        names.append(later)
    return names


@dataclass(frozen=True, kw_only=True)
class RaterFile:
    """A file that a rater's labels came from."""

    rater: str
    source: str
    digest: str


class RaterNames:
    """Makes one rater of "ana" and "Ana", under the spelling that came first."""

    def __init__(self, known: Iterable[RaterFile] = ()) -> None:
        self._first = {folded(each.rater): each.rater for each in known}

    def first_spelling(self, name: str) -> str:
        """Return the name as it was first spelt. A new name is remembered."""
        return self._first.setdefault(folded(name), name)


def folded(name: str) -> str:
    """Return a rater's name in the form in which names are compared."""
    return unicodedata.normalize("NFC", name).lower()


def rater_named(store: Store, name: str) -> str:
    """Return a rater's name as the store's labels give it, or unchanged if they have none."""
    return RaterNames(rater_files(store)).first_spelling(name)


def rater_files(store: Store) -> list[RaterFile]:
    """Return whose labels the store holds and where they came from, oldest first. Each name is as first spelt."""
    names = RaterNames()
    return [
        RaterFile(rater=names.first_spelling(row["rater"]), source=row["source"], digest=row["digest"])
        for row in store.read("labels/raters")
    ]


def delete_labels(store: Store, rater: str) -> None:
    """Remove all of one rater's labels, however their name was spelt."""
    spellings = [row["rater"] for row in store.read("labels/raters") if folded(row["rater"]) == folded(rater)]
    while store.write("labels/forget_rater", spellings=spellings, limit=PAGE)[0]["forgotten"]:
        pass


@dataclass(frozen=True, kw_only=True)
class LabelTarget:
    """A message that a row of a label file could mean."""

    id: str
    source_id: str | None
    agent: str | None
    repeats: str | None
    """For a further occurrence of a message, the id of the first."""


def targets_by_own_id(store: Store, ids: Sequence[str]) -> dict[str, list[LabelTarget]]:
    """Look up the starts of traitgraph's own ids. One that matches nothing is left out."""
    return _by_given_id(store.read("labels/targets_by_id", ids=ids))


def targets_by_source_id(store: Store, ids: Sequence[str], *, by_conversation: bool) -> dict[str, list[LabelTarget]]:
    """Look up the ids that messages, or their conversations, had in their files. This scans the store."""
    return _by_given_id(store.read("labels/targets", ids=ids, by_conversation=by_conversation))


def _by_given_id(rows: Iterable[Row]) -> dict[str, list[LabelTarget]]:
    found: dict[str, list[LabelTarget]] = {}
    for row in rows:
        found.setdefault(row["given"], []).append(LabelTarget(**row["target"]))
    return found


def starts_of_texts(store: Store, length: int) -> Iterator[tuple[str, str]]:
    """Yield each message's id, and the start of its text. This scans the store."""
    return ((row["id"], row["start"]) for row in store.stream("labels/texts", length=length))
