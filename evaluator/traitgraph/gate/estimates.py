"""The figure that people would find, beside the judge's: a mean, a pass rate or the shares of some choices."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from traitgraph.errors import InputError
from traitgraph.labels.evidence import FEWEST_LABELS, TraitEvidence, covers
from traitgraph.labels.sampled import cells_for, read_work
from traitgraph.labels.tuned import tuned_on
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.scales import NOT_APPLICABLE, ScaleType, Value
from traitgraph.selection import Selection
from traitgraph.stats.estimation import (
    UNSCORED,
    JudgesAnswer,
    LabelledScore,
    corrected_mean,
    corrected_rate,
    labels_to_halve_rate,
    with_skipped,
)
from traitgraph.store.reading import measures
from traitgraph.store.reading.caveats import caveats
from traitgraph.store.reading.cells import Cell, property_to_split_by
from traitgraph.store.reading.census import Census, named_briefly, take_census
from traitgraph.store.reading.scores import JudgedMessage, count_plain_answers, stream_judges_own
from traitgraph.store.samples import has_sampled_labels, read_samples
from traitgraph.store.selecting import cypher_filter
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import CypherFilter, Store

_FEWEST_CASES = 5
_TRAITS = "<traits>"
"""Stands in a caveat for all the traits that it is true of."""


@dataclass(frozen=True, kw_only=True)
class TraitEstimate:
    """One trait's mean or pass rate, by the judge and as people would find it. A trait with choices has `shares`."""

    type: ScaleType
    better: str | None = None
    """Which figures are good ones: `higher` or `lower`."""
    n: int
    """The messages that have a score, without those that the trait does not apply to."""
    labelled: int
    """The messages that have a label from a sample, other than not applicable."""
    unscored: int = 0
    """The messages with no score. `corrected` is for them too."""
    newer: int = 0
    """The messages that were stored after the sample was drawn. No other figure here counts them."""
    skipped: int = 0
    """The sampled messages that a rater passed over. The interval holds whatever their labels would be."""
    provisional: bool = False
    """Whether a sample is still being labelled. Stopping when the interval looks right would bias it."""
    wording: str | None = None
    """The description that the labels answered, if the wording has changed since. They are then used alone."""
    judged: float | None = None
    """From the judge's own answers, without corrections."""
    corrected: float | None = None
    interval: tuple[float, float] | None = None
    """95%, for `corrected`."""
    labels_to_halve: int | None = None
    """About how many more labels would halve the interval."""
    biased: bool = False
    """Whether the labels show that the judge's figure is off."""
    why_not: str | None = None
    """Why nothing is corrected."""
    shares: Mapping[str, "TraitEstimate"] | None = None
    """By choice."""


@dataclass(frozen=True, kw_only=True)
class Estimates:
    """What people would find on the selected messages."""

    rubric: str
    messages: int
    samples: Sequence[str]
    """The runs that drew the samples whose labels were used."""
    traits: Mapping[str, TraitEstimate]
    agents: Mapping[str, Mapping[str, TraitEstimate]] | None
    """By agent and trait, when that was asked for. Messages with no agent are under an empty name."""
    groups: Mapping[str, Mapping[str, TraitEstimate]] | None
    """The same by the values of a column."""
    caveats: Sequence[str]


class SampleEstimator:
    """The selected messages' scores, counted, beside the labels of their samples.

    With `labelled_only` it leaves out the traits that have no such labels. `by` is what `traits` can split by.
    """

    def __init__(
        self,
        store: Store,
        rubric: Rubric,
        selection: Selection,
        census: Census,
        *,
        by: str | None = None,
        labelled_only: bool = False,
    ) -> None:
        samples = [
            each
            for each in read_samples(store)
            if selection.agent is None or each.selection.agent in (None, selection.agent)
        ]
        self._rubric, self._by, self._cells = rubric, by, cells_for(rubric, samples, by)
        self._work = read_work(store, rubric, samples, self._cells)
        self._usable = [each for each in self._work if covers(each.sample.selection, selection)]
        labelled = {name for each in self._usable for name in each.answered}
        self._evidence = {
            name: TraitEvidence(name, self._usable, tuned_on(store, trait) if name in labelled else set())
            for name, trait in rubric.traits.items()
            if name in labelled or not labelled_only
        }
        self._messages: Counter[Cell] = Counter()
        self._answers: dict[tuple[Cell, str], Counter[tuple[Value, str | None]]] = defaultdict(Counter)
        """By cell and trait, the messages that have each answer in each part of a sampled log."""
        self._weights = measures.weights(rubric, census)
        self._drawn: dict[Cell, list[JudgedMessage]] = defaultdict(list)
        if self._evidence:
            self._count(store, cypher_filter(store, selection), census)

    def _count(self, store: Store, within: CypherFilter, census: Census) -> None:
        traits = [self._rubric.traits[name] for name in self._evidence]
        for each in count_plain_answers(store, within, traits, census, self._cells):
            self._messages[each.cell] += each.messages if each.trait == traits[0].name else 0
            if each.answer is not None:
                self._answers[each.cell, each.trait][each.answer, each.part] += each.messages
        drawn = {id for each in self._evidence.values() for id in (*each.labels, *each.skipped)}
        others = self._messages.total() < census.messages
        for message in stream_judges_own(store, within, traits, census, self._cells, drawn, others=others):
            if message.id in drawn:
                self._drawn[message.cell].append(message)
            if not message.plain:
                self._messages[message.cell] += 1
                for name, score in message.scores.items():
                    self._answers[message.cell, name][score, message.part] += 1

    def _judges_figure(self, trait: str, choice: str | None, cells: Sequence[Cell]) -> float | None:
        """Return the judge's mean, or its share of one choice, for all the messages that the judged ones stand for."""
        numbers = [
            (number, messages * measures.weight_of(part, trait, self._weights))
            for cell in cells
            for (answer, part), messages in self._answers[cell, trait].items()
            if (number := _as_number(answer, choice)) is not None
        ]
        return round(fmean(*zip(*numbers, strict=True)), 12) if numbers else None

    @property
    def samples(self) -> list[str]:
        """The ids of the samples whose labels are used."""
        used = {sample.id for each in self._evidence.values() for sample in each.samples}
        return [each.sample.id for each in self._usable if each.sample.id in used]

    def traits(self) -> dict[str, TraitEstimate]:
        """Return each trait's estimate."""
        return self._estimates(list(self._messages))

    def by_group(self) -> dict[str, dict[str, TraitEstimate]]:
        """Return the estimates of each agent, or each value of a column, from its own labels alone."""
        cells: defaultdict[str, list[Cell]] = defaultdict(list)
        for cell in self._messages:
            cells[cell.group(self._by)].append(cell)
        return {group: self._estimates(cells[group]) for group in sorted(cells, key=lambda name: (not name, name))}

    def _estimates(self, cells: Sequence[Cell]) -> dict[str, TraitEstimate]:
        return {name: self._of_trait(self._rubric.traits[name], cells) for name in self._evidence}

    def _of_trait(self, trait: Trait, cells: Sequence[Cell]) -> TraitEstimate:
        name, evidence, required = trait.name, self._evidence[trait.name], view_of(self._rubric, trait).required
        askable = [cell for cell in cells if cell.lacks.isdisjoint(required)]
        cells, answers = [cell for cell in askable if not evidence.is_newer(cell)], Counter[Value]()
        for cell in cells:
            for (answer, _), count in self._answers[cell, name].items():
                answers[answer] += count
        sizes = {cell: self._messages[cell] for cell in cells}
        # A message may have been drawn for another trait alone.
        own = {cell: [each for each in self._drawn[cell] if evidence.has(each.id)] for cell in cells}
        messages, weights = sum(sizes.values()), evidence.weights(sizes, {cell: len(own[cell]) for cell in cells})
        drawn = [each for cell in weights for each in own[cell]]
        if trait.scale.type == "scale" and not evidence.earlier_wording:
            drawn = [each for each in drawn if each.scores.get(name) != NOT_APPLICABLE]
        applying = [each for each in drawn if evidence.labels.get(each.id, NOT_APPLICABLE) != NOT_APPLICABLE]
        plain = TraitEstimate(
            type=trait.scale.type,
            better=trait.better,
            n=answers.total() - answers[NOT_APPLICABLE],
            labelled=len(applying),
            unscored=messages - answers.total(),
            newer=sum(map(self._messages.__getitem__, askable)) - messages,
            skipped=sum(each.id in evidence.skipped for each in drawn),
            provisional=bool(evidence.to_do),
            wording=evidence.earlier_wording.description if evidence.earlier_wording else None,
        )
        plain = replace(
            plain, why_not=_why_not(plain, evidence, applying, [cell for cell in cells if cell not in weights])
        )
        if plain.why_not and not plain.n:
            return plain
        weighted = [(each, weights[each.cell]) for each in drawn]

        def figure(choice: str | None) -> TraitEstimate:
            judged = replace(plain, judged=self._judges_figure(name, choice, cells))
            return _figure(judged, trait, choice, answers, evidence, weighted)

        if trait.scale.is_numeric:
            return figure(None)
        shares = {choice: figure(choice) for choice in trait.scale.choices}
        return replace(plain, shares=shares, biased=any(each.biased for each in shares.values()))

    def caveats(self, estimates: Mapping[str, TraitEstimate]) -> list[str]:
        """Return what the reader of these estimates should know of the samples and their labels."""
        notes = [
            f"The sample {each.sample.id} is left out: it was drawn under narrower filters than these."
            for each in self._work
            if each.answered and each not in self._usable
        ]
        if self._work and not any(each.answered for each in self._work):
            last = self._work[-1].sample.id
            notes.append(f"The sample {last} has no labels yet. Give its sheet to `traitgraph calibrate`.")
        traits: defaultdict[str, list[str]] = defaultdict(list)
        for name, found in estimates.items():
            for note in _caveats(found, self._evidence[name], self._rubric.traits[name].unit):
                traits[note].append(name)
        return notes + [note.replace(_TRAITS, named_briefly(names), 1) for note, names in traits.items()]


def _why_not(
    plain: TraitEstimate, evidence: TraitEvidence, applying: Sequence[JudgedMessage], never_drawn: Sequence[Cell]
) -> str | None:
    if plain.newer and not plain.n + plain.unscored:
        return "every message is newer than the sample"
    if evidence.void and len(applying) < FEWEST_LABELS:
        return f"its `{evidence.void.other_question}` has changed since the labels, so they answer another question"
    if not applying:
        return "no label is from a random sample" if plain.n else "no message has a score"
    if plain.skipped > len(applying) >= FEWEST_LABELS:
        return f"too few labels beside the {plain.skipped:,} rows that were skipped. If a blank means pass, write that"
    if len(applying) < FEWEST_LABELS:
        return f"too few labels: it takes {FEWEST_LABELS}"
    if len({each.cluster for each in applying}) < _FEWEST_CASES:
        return f"too few conversations or cases are labelled: it takes {_FEWEST_CASES}"
    if others := sorted({cell.group("agent") or "the messages with no agent" for cell in never_drawn}):
        more = f" and {len(others) - 3:,} more" if len(others) > 3 else ""
        return f"no labelled sample covers {', '.join(others[:3])}{more}; see `traitgraph estimate --by agent`"
    return None


def _caveats(found: TraitEstimate, evidence: TraitEvidence, unit: str) -> Iterator[str]:
    if evidence.tuned:
        yield f"The labels of {_TRAITS} on {evidence.tuned:,} messages are left out: its wording was tuned on them."
    if found.why_not:
        return
    if found.newer:
        yield (
            f"The figures of {_TRAITS} are for the {found.n + found.unscored:,} {unit}s that were stored when the "
            f"sample was drawn. The {found.newer:,} newer ones have none until they are sampled too."
        )
    if found.unscored:
        yield f"People's figure for {_TRAITS} counts the {found.unscored:,} {unit}s that have no score."
    if found.provisional:
        yield (
            f"The figures of {_TRAITS} are provisional: the sample is only partly labelled, with {evidence.to_do:,} "
            "to go. Finish it, since stopping when the interval looks right would bias it."
        )
    if found.skipped:
        yield (
            f"For {_TRAITS}, {found.skipped:,} sampled {unit}s were skipped. The interval is widened to hold "
            "whatever their labels would be."
        )
    if earlier := evidence.earlier_wording:
        yield (
            f"The wording of {_TRAITS} is newer than the labels, and may have been fitted to them. So they are used "
            f'alone, and answer version {earlier.version[:10]}: "{earlier.description}" A new sample narrows it.'
        )
    if evidence.left_out:
        yield f"For {_TRAITS}, {evidence.left_out:,} labels are left out: they answer an earlier wording."
    if evidence.opened:
        yield f"For {_TRAITS}, {evidence.opened:,} labels are from a rater who had opened the message before."


def _figure(
    plain: TraitEstimate,
    trait: Trait,
    choice: str | None,
    answers: Mapping[Value, int],
    evidence: TraitEvidence,
    drawn: Sequence[tuple[JudgedMessage, float]],
) -> TraitEstimate:
    """Return the estimate of a trait's mean, or of one choice's share. Each drawn message comes with its weight."""
    verdicts, alone = Counter[JudgesAnswer]({UNSCORED: plain.unscored}), bool(evidence.earlier_wording)
    for answer, messages in answers.items():
        verdicts[UNSCORED if alone else _as_number(answer, choice)] += messages
    total = sum((_as_number(answer, choice) or 0.0) * messages for answer, messages in answers.items())
    if plain.why_not:
        return plain
    sample: list[LabelledScore] = []
    skipped: list[LabelledScore] = []
    for message, weight in drawn:
        score, label = message.scores.get(trait.name), evidence.labels.get(message.id)
        each = LabelledScore(
            score=UNSCORED if alone or score is None else _as_number(score, choice),
            label=None if label is None else _as_number(label, choice),
            cluster=message.cluster,
            weight=weight,
        )
        if message.id in evidence.skipped:
            skipped.append(each)
        elif each.label is not None or trait.scale.type != "scale":
            sample.append(each)
    if trait.scale.type == "scale":
        mean_of = partial(corrected_mean, round(total / max(1, plain.n), 12), scale=trait.scale)
        found, more = with_skipped(mean_of, sample, skipped, (trait.scale.min, trait.scale.max)), 3 * len(sample)
    else:
        found = with_skipped(partial(corrected_rate, verdicts), sample, skipped, (0.0, 1.0))
        more = labels_to_halve_rate(verdicts, sample)
    low, high = found.interval
    # Where the judge gives one verdict to all, the prior alone would put its figure outside the interval.
    disagreements = sum(each.score != each.label for each in sample)
    return replace(
        plain,
        corrected=round(found.value, 12),
        interval=found.interval,
        labels_to_halve=more,
        biased=plain.judged is not None and disagreements > 1 and not low - 1e-9 <= plain.judged <= high + 1e-9,
    )


def _as_number(value: Value, choice: str | None) -> float | None:
    if value == NOT_APPLICABLE:
        return None
    return float(value == choice) if isinstance(value, str) else value


def estimate(view: StoreView, judges: JudgeChoice, selection: Selection, *, by: str | None) -> Estimates:
    """Return the judge's figures beside those that people would find."""
    store, rubric = view.store, view.rubric
    property_to_split_by(store, by)
    census = take_census(store, rubric.traits, selection)
    if not census.messages:
        raise InputError("no message is selected, so there is nothing to estimate.")
    estimator = SampleEstimator(store, rubric, selection, census, by=by)
    traits = estimator.traits()
    notes = [*estimator.caveats(traits), *caveats(census.without_corrections(), rubric, judges.reference(view))]
    if census.corrections():
        notes.append("Where a score was corrected by hand, the judge's own answer is counted.")
    return Estimates(
        rubric=rubric.name,
        messages=census.messages,
        samples=estimator.samples,
        traits=traits,
        agents=estimator.by_group() if by == "agent" else None,
        groups=estimator.by_group() if by not in (None, "agent") else None,
        caveats=notes,
    )


def peoples_figures(store: Store, rubric: Rubric, selection: Selection, census: Census) -> dict[str, TraitEstimate]:
    """Return the estimates of the traits that have one."""
    if not has_sampled_labels(store):
        return {}
    found = SampleEstimator(store, rubric, selection, census, labelled_only=True).traits()
    return {name: each for name, each in found.items() if not each.why_not}


def bias_warnings(store: Store, rubric: Rubric, selection: Selection, census: Census) -> list[str]:
    """Return a warning for each figure on which a labelled sample shows the judge to be off."""
    return biases_in(peoples_figures(store, rubric, selection, census))


def biases_in(estimates: Mapping[str, TraitEstimate]) -> list[str]:
    """Return a warning for each of these figures on which the judge is off."""
    warnings = []
    for name, found in estimates.items():
        figures = {f"{name}.{choice}": each for choice, each in found.shares.items()} if found.shares else {name: found}
        for subject, each in figures.items():
            if each.biased and each.interval:
                low, high = each.interval
                warnings.append(
                    f"The judge is biased on {subject}: it gives {each.judged:.3f}, where {each.labelled:,} sampled "
                    f"labels put people at {each.corrected:.3f} ({low:.3f} to {high:.3f}). See `traitgraph estimate`."
                )
    return warnings
