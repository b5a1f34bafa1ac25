"""The figure that people would find, beside the judge's: a mean, a pass rate or the shares of some choices."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from traitgraph.errors import InputError
from traitgraph.labels.sampled import FEWEST_LABELS, SampledLabels, sampled_labels
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.rubric.scales import NOT_APPLICABLE, ScaleType, Value
from traitgraph.selection import Selection
from traitgraph.stats.estimation import LabelledScore, corrected_mean, corrected_rate, labels_to_halve_rate
from traitgraph.store.reading.caveats import caveats
from traitgraph.store.reading.census import Census, take_census
from traitgraph.store.reading.scores import JudgedMessage, count_plain_answers, stream_judges_own
from traitgraph.store.samples import NO_AGENT, has_sampled_labels
from traitgraph.store.selecting import cypher_filter
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import CypherFilter, Store

_FEWEST_CONVERSATIONS = 5


@dataclass(frozen=True, kw_only=True)
class TraitEstimate:
    """One trait's mean or pass rate, by the judge and as people would find it. A trait with choices has `shares`."""

    type: ScaleType
    n: int
    """The messages that have a score, without those that the trait does not apply to."""
    labelled: int
    """The scored messages that have a label from a sample, other than not applicable."""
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
    caveats: Sequence[str]


class SampleEstimator:
    """The selected messages' scores, counted, beside the labels of their samples.

    With `labelled_only` it leaves out the traits that have no such labels.
    """

    def __init__(
        self, store: Store, rubric: Rubric, selection: Selection, census: Census, *, labelled_only: bool = False
    ) -> None:
        self.sampled: SampledLabels = sampled_labels(store, rubric, selection)
        self.messages: Counter[str] = Counter()
        """By agent."""
        labelled = {name for each in self.sampled.labels.values() for name in each}
        self._traits = {name: each for name, each in rubric.traits.items() if name in labelled or not labelled_only}
        self._answers: dict[tuple[str, str], Counter[Value]] = defaultdict(Counter)
        self._labelled: dict[tuple[str, str], list[JudgedMessage]] = defaultdict(list)
        if self._traits:
            self._count(store, cypher_filter(store, selection), census)

    def _count(self, store: Store, within: CypherFilter, census: Census) -> None:
        traits = list(self._traits.values())
        for each in count_plain_answers(store, within, traits, census):
            self.messages[each.agent] += each.messages if each.trait == traits[0].name else 0
            if each.answer is not None and self._counts(each.trait, each.answer):
                self._answers[each.agent, each.trait][each.answer] += each.messages
        others = self.messages.total() < census.messages
        for message in stream_judges_own(store, within, traits, census, self.sampled.labels, others=others):
            self.messages[message.agent] += not message.plain
            for name, score in message.scores.items():
                if self._counts(name, score):
                    if not message.plain:
                        self._answers[message.agent, name][score] += 1
                    if name in self.sampled.labels.get(message.id, ()):
                        self._labelled[message.agent, name].append(message)

    def _counts(self, trait: str, answer: Value) -> bool:
        # With no `applies_if`, it is the message that lacks something, and no rater can say otherwise.
        return answer != NOT_APPLICABLE or bool(self._traits[trait].applies_if)

    def traits(self, agent: str | None = None) -> dict[str, TraitEstimate]:
        """Return each trait's estimate for all the messages, or for one agent's from its own labels alone."""
        everyone = list(self.messages) if agent is None else [agent]
        return {
            name: self._of_trait(trait, [each for each in everyone if self._answers[each, name]])
            for name, trait in self._traits.items()
        }

    def _of_trait(self, trait: Trait, agents: Sequence[str]) -> TraitEstimate:
        name, answers = trait.name, Counter[Value]()
        for agent in agents:
            answers.update(self._answers[agent, name])
        labelled = [each for agent in agents for each in self._labelled[agent, name]]
        if trait.scale.type == "scale":
            labelled = [each for each in labelled if NOT_APPLICABLE not in (each.scores[name], self._label(each, name))]
        applying = [each for each in labelled if self._label(each, name) != NOT_APPLICABLE]
        n = answers.total() - answers[NOT_APPLICABLE]
        why_not = self._why_not(applying, labelled, agents) if n else "no message has a score"
        plain = TraitEstimate(type=trait.scale.type, n=n, labelled=len(applying), why_not=why_not)
        if not n:
            return plain
        if trait.scale.is_numeric:
            return self._figure(plain, trait, None, answers, labelled)
        shares = {choice: self._figure(plain, trait, choice, answers, labelled) for choice in trait.scale.choices}
        return replace(plain, shares=shares, biased=any(each.biased for each in shares.values()))

    def _why_not(
        self, applying: Sequence[JudgedMessage], labelled: Sequence[JudgedMessage], agents: Sequence[str]
    ) -> str | None:
        if not applying:
            return "no label is from a random sample"
        if len(applying) < FEWEST_LABELS:
            return f"too few labels: it takes {FEWEST_LABELS}"
        if len({each.conversation or each.id for each in applying}) < _FEWEST_CONVERSATIONS:
            return f"too few conversations are labelled: it takes {_FEWEST_CONVERSATIONS}"
        sampled = self.sampled
        strata = {sampled.stratum_of(each.agent) for each in labelled}
        uncovered = (each for each in agents if each not in sampled.agents or sampled.stratum_of(each) not in strata)
        if others := sorted(each or "the messages with no agent" for each in uncovered):
            more = f" and {len(others) - 3:,} more" if len(others) > 3 else ""
            return f"no labelled sample covers {', '.join(others[:3])}{more}; see `traitgraph estimate --by agent`"
        return None

    def _figure(
        self,
        plain: TraitEstimate,
        trait: Trait,
        choice: str | None,
        answers: Mapping[Value, int],
        labelled: Sequence[JudgedMessage],
    ) -> TraitEstimate:
        """Return the estimate of a trait's mean, or of one choice's share."""
        name, verdicts = trait.name, Counter[float | None]()
        for answer, messages in answers.items():
            verdicts[_as_number(answer, choice)] += messages
        judged = round(sum((score or 0.0) * messages for score, messages in verdicts.items()) / plain.n, 12)
        if plain.why_not:
            return replace(plain, judged=judged)
        stratum_of, sizes = self.sampled.stratum_of, Counter[str | None]()
        for agent in self.messages:
            sizes[stratum_of(agent)] += self._answers[agent, name].total()
        labels = Counter(stratum_of(each.agent) for each in labelled)
        sample = [
            LabelledScore(
                score=_as_number(each.scores[name], choice),
                label=_as_number(self._label(each, name), choice),
                cluster=each.conversation or each.id,
                weight=sizes[stratum_of(each.agent)] / labels[stratum_of(each.agent)],
            )
            for each in labelled
        ]
        if trait.scale.type == "scale":
            found, more = corrected_mean(judged, sample, trait.scale), 3 * len(sample)
        else:
            found, more = corrected_rate(verdicts, sample), labels_to_halve_rate(verdicts, sample)
        low, high = found.interval
        # Where the judge gives one verdict to all, the prior alone would put its figure outside the interval.
        disagreements = sum(each.score != each.label for each in sample)
        return replace(
            plain,
            judged=judged,
            corrected=round(found.value, 12),
            interval=found.interval,
            labels_to_halve=more,
            biased=disagreements > 1 and not low - 1e-9 <= judged <= high + 1e-9,
        )

    def _label(self, message: JudgedMessage, trait: str) -> Value:
        return self.sampled.labels[message.id][trait]


def _as_number(value: Value, choice: str | None) -> float | None:
    if value == NOT_APPLICABLE:
        return None
    return float(value == choice) if isinstance(value, str) else value


def estimate(view: StoreView, judges: JudgeChoice, selection: Selection, *, by_agent: bool) -> Estimates:
    """Return the judge's figures beside those that people would find."""
    store, rubric = view.store, view.rubric
    census = take_census(store, rubric.traits, selection)
    if not census.messages:
        raise InputError("no message is selected, so there is nothing to estimate.")
    estimator = SampleEstimator(store, rubric, selection, census)
    notes = [*estimator.sampled.caveats, *caveats(census.without_corrections(), rubric, judges.reference(view))]
    if census.corrections():
        notes.append("Where a score was corrected by hand, the judge's own answer is counted.")
    agents = sorted(estimator.messages, key=lambda name: (name == NO_AGENT, name))
    return Estimates(
        rubric=rubric.name,
        messages=estimator.messages.total(),
        samples=[each.id for each in estimator.sampled.samples],
        traits=estimator.traits(),
        agents={agent: estimator.traits(agent) for agent in agents} if by_agent else None,
        caveats=notes,
    )


def bias_warnings(store: Store, rubric: Rubric, selection: Selection, census: Census) -> list[str]:
    """Return a warning for each figure on which a labelled sample shows the judge to be off."""
    if not has_sampled_labels(store):
        return []
    warnings = []
    for name, found in SampleEstimator(store, rubric, selection, census, labelled_only=True).traits().items():
        figures = {f"{name}.{choice}": each for choice, each in found.shares.items()} if found.shares else {name: found}
        for subject, each in figures.items():
            if each.biased and each.interval:
                low, high = each.interval
                warnings.append(
                    f"The judge is biased on {subject}: it gives {each.judged:.3f}, where {each.labelled:,} sampled "
                    f"labels put people at {each.corrected:.3f} ({low:.3f} to {high:.3f}). See `traitgraph estimate`."
                )
    return warnings
