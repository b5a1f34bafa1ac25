"""Scores that are never promoted: people's labels, and the controls that a change is measured against."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.model import Trait
from traitgraph.store.judgments import wanted_in
from traitgraph.store.selecting import PAGE
from traitgraph_graph.store import Store


@dataclass
class Opinions:
    """For one message and trait: the controls by fingerprint, and the labels by rater."""

    controls: dict[Fingerprint, float] = field(default_factory=dict)
    labels: dict[str, tuple[float, Fingerprint]] = field(default_factory=dict)

    def labels_for(self, trait: Trait) -> dict[str, float]:
        """Return, by rater, the labels that are on the trait's present scale."""
        today = Fingerprint.of_label(trait)
        return {rater: value for rater, (value, fingerprint) in self.labels.items() if fingerprint == today}

    def mean_label(self, trait: Trait) -> float | None:
        """Return the mean of `labels_for`, if there are any."""
        labels = self.labels_for(trait)
        return fmean(labels.values()) if labels else None


def read_opinions(store: Store, ids: Sequence[str]) -> Mapping[tuple[str, str], Opinions]:
    """Return the opinions by message and trait; empty ones too. A rater's later label replaces their earlier one."""
    found: dict[tuple[str, str], Opinions] = defaultdict(Opinions)
    for row in store.read("evaluations/opinions", ids=list(ids), purposes=["control", "label"]):
        judgment = row["judgment"]
        wanted = wanted_in(judgment)
        for trait, score in zip(judgment["scored"], judgment["scores"], strict=True):
            if trait in wanted and judgment["purpose"] == "label":
                found[row["id"], trait].labels[judgment["rater"]] = (score, wanted[trait])
            elif trait in wanted:
                found[row["id"], trait].controls[wanted[trait]] = score
    return found


@dataclass(frozen=True, kw_only=True)
class RaterFile:
    """A file that a rater's labels came from."""

    rater: str
    source: str
    digest: str


def rater_files(store: Store) -> list[RaterFile]:
    """Return whose labels the store holds and where they came from, oldest first."""
    return [
        RaterFile(rater=row["rater"], source=row["source"], digest=row["digest"]) for row in store.read("labels/raters")
    ]


def delete_labels(store: Store, rater: str) -> None:
    """Remove all of one rater's labels."""
    while store.write("labels/forget_rater", rater=rater, limit=PAGE)[0]["forgotten"]:
        pass


@dataclass(frozen=True, kw_only=True)
class LabelTarget:
    """The messages that an id in a label file could mean."""

    messages: int
    id: str
    """Of the first of them."""


def targets_by_own_id(store: Store, ids: Sequence[str]) -> dict[str, LabelTarget]:
    """Look up the starts of traitgraph's own ids. One that matches nothing is left out."""
    rows = store.read("labels/targets_by_id", ids=ids)
    return {row["given"]: LabelTarget(messages=row["messages"], id=row["id"]) for row in rows}


def targets_by_source_id(store: Store, ids: Sequence[str], *, by_conversation: bool) -> dict[str, LabelTarget]:
    """Look up the ids that messages, or their conversations, had in their files. This scans the store."""
    rows = store.read("labels/targets", ids=ids, by_conversation=by_conversation)
    return {row["given"]: LabelTarget(messages=row["messages"], id=row["id"]) for row in rows}
