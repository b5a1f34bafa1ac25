"""Decides which sampled labels may correct a trait's figure, for which messages, and how many each stands for."""

from collections import defaultdict
from collections.abc import Sequence

from traitgraph.labels.sampled import Answered, SampleWork
from traitgraph.rubric.scales import Value
from traitgraph.selection import Selection
from traitgraph.store.labels import consensus
from traitgraph.store.reading.cells import Cell
from traitgraph.store.samples import RecordedSample

FEWEST_LABELS = 10


def covers(drawn_from: Selection, wanted: Selection) -> bool:
    """Say whether a draw could have reached every wanted message of the agents that it was drawn from."""
    if drawn_from.limit is not None:
        return drawn_from == wanted
    since, wanted_since = drawn_from.since_utc, wanted.since_utc
    reaches_back = since is None or (wanted_since is not None and since <= wanted_since)
    return reaches_back and drawn_from.where in (None, wanted.where)


class TraitEvidence:
    """What some samples say of one trait, taken together. `tune` fitted its wording to the messages `tuned_on`."""

    def __init__(self, trait: str, work: Sequence[SampleWork], tuned_on: set[str]) -> None:
        every = [(each.sample, each.answered[trait]) for each in work if trait in each.answered]
        self.void = next((w for _, each in every if (w := each.earlier_wording) and w.other_question), None)
        """A wording that some labels answered, and that asked another question. Those are not used."""
        usable = [
            (sample, each)
            for sample, each in every
            if not (each.earlier_wording and each.earlier_wording.other_question)
        ]
        current = [(sample, each) for sample, each in usable if tuned_on or not each.earlier_wording]
        self._used: list[tuple[RecordedSample, Answered]] = current if _labels_in(current) >= FEWEST_LABELS else usable
        self.left_out = _labels_in(every) - _labels_in(self._used)
        """How many labels are not used, since they answer another wording."""
        self.earlier_wording = (
            None if tuned_on else next(filter(None, (each.earlier_wording for _, each in self._used)), None)
        )
        """What the labels answered, if the wording has been edited since, and so may have been fitted to them."""
        by_rater: defaultdict[str, dict[str, Value]] = defaultdict(dict)
        for _, each in self._used:
            for id, labels in each.labels.items():
                by_rater[id] |= labels
        self.tuned = len(by_rater.keys() & tuned_on)
        agreed = ((id, consensus(labels.values())) for id, labels in by_rater.items() if id not in tuned_on)
        self.labels = {id: label for id, label in agreed if label is not None}
        self.skipped = {id for _, each in self._used for id in each.skipped} - by_rater.keys() - tuned_on
        self.opened = len({id for _, each in self._used for id in each.opened} - tuned_on)
        self.to_do = sum(each.to_do for _, each in self._used)
        # A few labels of a new sample cannot speak for all that has been stored since the one before.
        self._established = [
            sample
            for at, (sample, _) in enumerate(self._used)
            if not any(each.selection == sample.selection for each, _ in self._used[:at])
            or _labels_in([each for each in self._used[at:] if each[0].selection == sample.selection]) >= FEWEST_LABELS
        ]

    @property
    def samples(self) -> list[RecordedSample]:
        return [sample for sample, _ in self._used]

    def is_newer(self, cell: Cell) -> bool:
        """Say whether a cell's messages were stored after all the samples that would have drawn from it."""
        missed = [each.drawn_at in cell.draws_missed for each in self._established if each.could_draw(cell)]
        return bool(missed) and all(missed)

    def chance(self, cell: Cell) -> float:
        """Return the chance that a message of this cell had of being put to a rater."""
        shares = (
            each.reached[stratum] / sample.design.sizes[stratum]
            for sample, each in self._used
            if sample.could_draw(cell) and sample.drawn_at not in cell.draws_missed
            if (stratum := sample.design.stratum_of(cell) or "") in sample.design.sizes
        )
        return min(1.0, sum(shares))


def _labels_in(answered: Sequence[tuple[RecordedSample, Answered]]) -> int:
    return sum(len(each.labels) for _, each in answered)
