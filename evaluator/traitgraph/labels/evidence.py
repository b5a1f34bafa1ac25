"""Decides which sampled labels may correct a trait's figure, for which messages, and how many each stands for."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from traitgraph.labels.sampled import SampleWork, TraitLabels
from traitgraph.rubric.scales import Value
from traitgraph.selection import Selection
from traitgraph.store.labels import consensus
from traitgraph.store.reading.cells import Cell
from traitgraph.store.samples import RecordedSample

FEWEST_LABELS = 10

Chances: TypeAlias = tuple[tuple[str, str, float], ...]
"""For each sample that could have put a message to a rater: its id, the stratum, and the chance."""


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
        self._used: list[tuple[RecordedSample, TraitLabels]] = (
            current if _labels_in(current) >= FEWEST_LABELS else usable
        )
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

    def has(self, id: str) -> bool:
        """Say whether a message was labelled or skipped."""
        return id in self.labels or id in self.skipped

    def is_newer(self, cell: Cell) -> bool:
        """Say whether a cell's messages were stored after all the samples that would have drawn from it."""
        missed = [each.drawn_at in cell.draws_missed for each in self._established if each.could_draw(cell)]
        return bool(missed) and all(missed)

    def weights(self, messages: Mapping[Cell, int], drawn: Mapping[Cell, int]) -> dict[Cell, float]:
        """Return how many messages each drawn one stands for, by its cell. A cell that no rater could reach has none.

        Cells that the same draws covered share out their own messages. While some of those have had nothing drawn
        from them, a message stands for one over its chance.
        """
        chances = {cell: self._chances(cell) for cell in messages}
        sizes: Counter[Chances] = Counter()
        taken: Counter[Chances] = Counter()
        for cell, each in chances.items():
            sizes[each] += messages[cell]
            taken[each] += drawn[cell]
        is_all_drawn_from = all(taken[each] for each in sizes if each)
        return {
            cell: sizes[each] / taken[each] if is_all_drawn_from else 1 / min(1.0, sum(share for *_, share in each))
            for cell, each in chances.items()
            if each
        }

    def _chances(self, cell: Cell) -> Chances:
        return tuple(
            (sample.id, stratum, each.reached[stratum] / sample.design.sizes[stratum])
            for sample, each in self._used
            if sample.could_draw(cell) and sample.drawn_at not in cell.draws_missed
            if (stratum := sample.design.stratum_of(cell) or "") in sample.design.sizes and each.reached[stratum]
        )


def _labels_in(answered: Sequence[tuple[RecordedSample, TraitLabels]]) -> int:
    return sum(len(each.labels) for _, each in answered)
