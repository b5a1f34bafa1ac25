"""Tallies one trait over pairs of replies, a page of pairs at a time."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from traitgraph.comparing.differences import DIRECTIONS, Direction, TraitDifference
from traitgraph.comparing.pairing import ReplyPair
from traitgraph.rubric.model import Trait
from traitgraph.rubric.scales import Value
from traitgraph.stats.grouped import Numbers
from traitgraph.stats.paired import ClusteredPairs, tests_beside
from traitgraph.store.reading.pairs import OUTSIDE_THE_SAMPLE

Tests: TypeAlias = Mapping[tuple[str, str | None], ClusteredPairs]
"""By trait and choice."""


@dataclass(frozen=True, kw_only=True)
class Change:
    """A pair that differs on a trait."""

    size: float
    key: str
    sides: Sequence[tuple[str, Value]]
    """The id and the score of A's reply, and of B's."""


class PageOfPairs:
    """Some pairs, with their replies laid out in one row, so that each trait's answers are an array."""

    def __init__(self, pairs: Sequence[ReplyPair]) -> None:
        self.pairs = pairs
        self.clusters = np.array([pair.cluster for pair in pairs])
        self.absent = np.array([pair.absent for pair in pairs])
        sides = [side for pair in pairs for side in (pair.a, pair.b)]
        self._side_of_reply = np.repeat(np.arange(len(sides)), list(map(len, sides)))
        self.answers = list(zip(*(reply.answers for side in sides for reply in side), strict=True))
        """For each trait, every reply's answer."""
        self.followed = [reply.followed for side in sides for reply in side]
        self.goes_on = np.array([bool(pair.b) and all(each.followed for each in pair.b) for pair in pairs])
        """Whether B's conversation ends with a reply that is not in the pair."""

    def sums(self, values: Numbers | np.ndarray) -> Numbers:
        """Return, from a value for each reply, a row for each pair with the sum on A's side and that on B's."""
        return np.bincount(self._side_of_reply, values, 2 * len(self.pairs)).astype(float).reshape(-1, 2)


class TraitTally:
    """One trait's pairs: a test for its mean or for each choice's share, and the `top` pairs that differ most.

    `column` is the trait's place among each reply's answers.
    """

    def __init__(self, trait: Trait, column: int, top: int) -> None:
        scale = trait.scale
        self._step = scale.notch if scale.is_numeric else 1.0
        figures: Sequence[str | None] = scale.choices or [None]
        self.tests = {choice: ClusteredPairs() for choice in figures}
        self.at_worst = ClusteredPairs()
        """The test of the mean, were every score that B lacks the worst. It is empty for a trait with choices."""
        self.unscored_of_b = self.absent_of_b = self.longer_of_b = 0
        """The replies that B has without a score, those that it lacks, and those that go on, where A has a score."""
        self.applies_to_a = self.applies_to_b = False
        self.of_a = np.zeros((2, 3))
        """The count, sum and sum of squares of A's scores: where B has answered too, and where it has not."""
        self.largest: dict[Direction, list[Change]] = defaultdict(list)
        self.trait, self._column, self._top = trait, column, top
        self._sign = 1 if trait.polarity == "positive" else -1
        self._counts: Counter[str] = Counter()

    def add(self, page: PageOfPairs) -> None:
        """Take some more pairs into account. Where a side has several replies, they are averaged."""
        answers = page.answers[self._column]
        if self.trait.unit == "conversation":
            # Only its last message is asked, whether or not a run has marked the others.
            answers = tuple(False if followed else each for each, followed in zip(answers, page.followed, strict=True))
        outside = page.sums(np.array([each is OUTSIDE_THE_SAMPLE for each in answers]))
        if outside.any():
            answers = tuple(False if each is OUTSIDE_THE_SAMPLE else each for each in answers)
        answered = np.array([each is not None for each in answers])
        applying = page.sums(answered & np.array([each is not False for each in answers]))
        usable, scored = applying.all(axis=1), ((applying > 0) | (page.sums(~answered) == 0)).all(axis=1)
        is_pair = page.sums(np.ones(len(answers)))[:, 1] > 0
        left_out, could_apply = scored & is_pair & ~usable, (applying + outside).all(axis=1)
        self._counts.update(
            not_applicable=int((left_out & ~could_apply).sum()),
            unsampled=int((left_out & could_apply).sum()),
            unscored=int((is_pair & ~scored).sum()),
        )
        self._add_worst_case(page, answers, applying, unscored=page.sums(~answered)[:, 1])
        self._add_scores_of_a(page, answers, applying[:, 0], is_pair)
        self._counts.update(replies_of_b=int(applying[usable, 1].sum()))
        places, choices, steps = np.flatnonzero(usable), list(self.tests), []
        for choice, test in self.tests.items():
            numbers = [each == choice for each in answers] if choice else answers
            a, b = (page.sums(np.nan_to_num(np.array(numbers, dtype=float)))[places] / applying[places]).T
            test.add(a, b, page.clusters[places])
            steps.append(np.round(b - a, 10))
        moved_most = np.abs(steps).argmax(axis=0)
        step = np.array(steps)[moved_most, np.arange(len(places))]
        ways: dict[Direction, np.ndarray] = {"better": step * self._sign > 0, "worse": step * self._sign < 0}
        if not self.trait.scale.is_numeric:
            ways = {"changed": step != 0}
        for direction, goes_this_way in ways.items():
            found, kept = np.flatnonzero(goes_this_way), self.largest[direction]
            self._counts[direction] += len(found)
            for at in found[np.argsort(-np.abs(step[found]), kind="stable")[: self._top]]:
                change = self._change(page.pairs[places[at]], float(step[at]), choices[moved_most[at]])
                insort(kept, change, key=lambda each: -each.size)
            del kept[self._top :]

    def _add_scores_of_a(
        self, page: PageOfPairs, answers: Sequence[object], applying: Numbers, is_pair: np.ndarray
    ) -> None:
        if self.trait.scale.is_numeric:
            means = page.sums(np.nan_to_num(np.array(answers, dtype=float)))[:, 0] / np.maximum(1, applying)
            for row, part in enumerate((is_pair, ~is_pair)):
                own = means[part & (applying > 0)]
                self.of_a[row] += len(own), own.sum(), (own**2).sum()

    def _add_worst_case(
        self, page: PageOfPairs, answers: Sequence[object], applying: Numbers, *, unscored: Numbers
    ) -> None:
        scale, has_a, is_whole = self.trait.scale, applying[:, 0] > 0, self.trait.unit == "conversation"
        longer = page.goes_on * is_whole
        lacking = unscored + page.absent + longer
        self.longer_of_b += int(longer[has_a].sum())
        self.applies_to_a |= bool(has_a.any())
        self.applies_to_b |= bool(applying[:, 1].any())
        self.unscored_of_b += int(unscored[has_a].sum())
        self.absent_of_b += int(page.absent[has_a].sum())
        if scale.is_numeric:
            places = np.flatnonzero(has_a & (applying[:, 1] + lacking > 0))
            a, b = page.sums(np.nan_to_num(np.array(answers, dtype=float)))[places].T
            of_a, of_b = applying[places].T
            # A gap in a conversation voids the score of what came before it.
            kept = np.maximum(0, of_b - page.absent[places] * is_whole)
            b = b * kept / np.maximum(1, of_b) + lacking[places] * (scale.min if self._sign > 0 else scale.max)
            self.at_worst.add(a / of_a, b / (kept + lacking[places]), page.clusters[places])

    @property
    def is_lower_at_worst(self) -> bool:
        """Whether B would do less well than A if every score that it lacks were the worst."""
        return bool(self.at_worst.pairs) and self.at_worst.difference * self._sign < 0

    def _change(self, pair: ReplyPair, step: float, choice: str | None) -> Change:
        """Return a pair's change, with the reply on each side that shows it best."""
        sides = []
        for pick, replies in ((min, pair.a), (max, pair.b)):
            answers = ((reply.id, reply.answers[self._column]) for reply in replies)
            scores = [(id, score) for id, score in answers if score is not None and not isinstance(score, bool)]
            sides.append(pick(scores, key=lambda each: step * _as_number(each[1], choice)))
        return Change(size=abs(step), key=pair.key, sides=sides)

    def result(self, name: str, moved: set[str | None], tests: Tests) -> TraitDifference:
        """Return the trait's figures, given which of its tests passed, and all tests. Its own are under `name`."""
        first, counts = next(iter(self.tests.values())), self._counts
        plain = TraitDifference(type=self.trait.scale.type, pairs=first.pairs, clusters=first.clusters)
        whole = plain
        if first.pairs and self.trait.scale.is_numeric:
            whole = self._figure(plain, (name, None), moved, tests)
        elif first.pairs:
            shares = {choice: self._figure(plain, (name, choice), moved, tests) for choice in self.trait.scale.choices}
            whole = replace(plain, shares=shares, moved=bool(moved), verdict="changed" if moved else None)
        return replace(
            whole,
            better=counts["better"],
            worse=counts["worse"],
            changed=sum(counts[each] for each in DIRECTIONS),
            not_applicable=counts["not_applicable"],
            unsampled=counts["unsampled"],
            unscored=counts["unscored"],
        )

    def _figure(
        self, plain: TraitDifference, key: tuple[str, str | None], moved: set[str | None], tests: Tests
    ) -> TraitDifference:
        choice = key[1]
        test, width = self.tests[choice], self.trait.scale.width
        (a, b), difference, margin = test.means, test.difference, test.margin(self._step)
        scale, step = self.trait.scale, self._step * test.pairs / self._counts["replies_of_b"]
        room = b if choice else b - scale.min if self._sign > 0 else scale.max - b
        verdict: Direction = "changed" if choice else "better" if difference * self._sign > 0 else "worse"
        return replace(
            plain,
            a=a,
            b=b,
            difference=difference,
            standard_error=test.standard_error(),
            interval=None if margin is None else (max(-width, difference - margin), min(width, difference + margin)),
            detectable=test.detectable(tests_beside(tests, key), step, room),
            moved=choice in moved,
            verdict=verdict if choice in moved else None,
        )


def _as_number(score: Value, choice: str | None) -> float:
    return float(score == choice) if isinstance(score, str) else score
