"""Try an edit on a sample, beside a control under the old wording, and promote nothing.

A later trial reuses the control, and `rescore` reuses the trial's answers if the rubric is still the same.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from traitgraph.agreement.fixed_and_broken import LabelledChange, count_change, ids_with_labels
from traitgraph.agreement.judge_comparison import JudgeComparison, ThreeAnswers, compare_judges
from traitgraph.comparing.shifts import Comparison, SourcedScore, Tally
from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.rubric.fingerprint import JudgeIdentity, fingerprints
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.scoring.answers import read_answers
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.forecast import Forecast, Forecaster, Job
from traitgraph.scoring.outcome import Outcome
from traitgraph.scoring.session import RunSession
from traitgraph.scoring.spec import RunSpec
from traitgraph.selection import Selection, draw
from traitgraph.stats.paired import ClusteredPairs
from traitgraph.stats.shifts import PairedScores, Projection, compare, project
from traitgraph.store.evaluations import StoredEvaluation, read_evaluations
from traitgraph.store.labels import consensus, read_labels_and_controls
from traitgraph.store.reading.census import Census, take_census
from traitgraph.store.reading.measures import weights_of
from traitgraph.store.reading.scores import clusters_of, trait_means
from traitgraph.store.reading.wordings import Wordings, convert
from traitgraph.store.runs import Run, list_runs, new_run_id
from traitgraph.store.selecting import cypher_filter, selected_ids
from traitgraph.store.tunings import record_consultations
from traitgraph.workspace.rubrics import RubricChoice
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store


@dataclass(kw_only=True)
class TrialPlan(Forecast["Trial"]):
    """What trying a rubric on a sample would take."""

    sample: Sequence[str]
    population: int
    edited: tuple[str, ...]
    """The traits whose wording or judge differs from the control's. With no control, all."""
    no_control: str | None
    """Why there is no control, when there is none."""
    compares_judges: bool
    """Whether the judge is not the one behind the stored scores, so that the trial measures one against the other."""


@dataclass(frozen=True, kw_only=True)
class Trial(Comparison):
    """What an edit did to a sample's scores, beside the noise of a control."""

    rubric: str
    edited: tuple[str, ...]
    projected: Mapping[str, Projection]
    sample: int
    population: int
    no_control: str | None
    outcome: Outcome
    judges: JudgeComparison | None = None
    """Agreement and costs, when the judge is not the one behind the stored scores."""
    labelled: Mapping[str, LabelledChange] | None = None
    """By trait, what was fixed and broken, when the trial was on the labelled messages."""

    @property
    def spillover(self) -> list[str]:
        """Traits that moved although they were not edited. Re-scoring only the edited ones would leave these behind."""
        return [name for name, shift in self.traits.items() if shift.moved and name not in self.edited]


@dataclass(frozen=True, kw_only=True)
class _TrialJob(Job[Trial]):
    trial: RunSpec
    control: RunSpec | None
    selection: Selection
    on_labels: bool
    current_judge: JudgeIdentity | None
    reworded: bool

    @property
    def specs(self) -> list[RunSpec]:
        return [spec for spec in (self.trial, self.control) if spec]

    def do(self, plan: TrialPlan, context: RunContext) -> Trial:
        store = context.connection.required_store()
        with RunSession(plan, self, store, context) as session:
            if plan.messages:
                session.start(self.trial)
            for spec in self.specs:
                session.score(spec, read_evaluations(store, plan.sample))
        outcome, reader = session.outcome, _TrialReader(store, plan, self)
        if self.on_labels and outcome.run and not outcome.stopped:
            # These labels include those that `tune` holds out.
            tried, sample = self.trial.fingerprints, digest(plan.sample)
            tests = [(name, f"{tried[name]} {sample}") for name in plan.edited if name in reader.labelled]
            record_consultations(store, outcome.run, tests)
        return Trial(
            run=outcome.run,
            rubric=self.trial.rubric.name,
            traits=compare(reader.tally.pairs),
            movers=reader.tally.movers(store),
            caveats=reader.tally.caveats(),
            edited=plan.edited,
            # The labelled messages need not be like the rest.
            projected={} if self.on_labels else reader.projections(),
            sample=len(plan.sample),
            population=plan.population,
            no_control=plan.no_control,
            outcome=outcome,
            judges=reader.judges() if plan.compares_judges else None,
            labelled=dict(reader.labelled) if self.on_labels else None,
        )


def plan_trial(
    view: StoreView,
    context: RunContext,
    *,
    size: int,
    seed: int,
    against: RubricChoice | None,
    selection: Selection,
    labelled: bool = False,
) -> TrialPlan:
    """Plan judging a sample under the rubric, and under the old wording as a control. `against` names that one.

    With `labelled`, the sample is every message that has a label on an edited trait.
    """
    if size < 1:
        raise InputError(f"a sample of {size} shows nothing. Give 1 or more.")
    rubric, named = view.rubric, against and against.load(view.catalog)
    store, judge = view.store, context.judge_for(rubric, view.catalog)
    census = take_census(store, rubric.traits, selection, renames=rubric.renames)
    if not census.messages:
        raise InputError("no message is selected, so there is nothing to try the rubric on.")

    run, tier, runs = new_run_id(), context.settings.tier, view.runs
    trial = RunSpec.asking(run, judge, rubric, "trial", tier)
    scoring = _scoring_run(runs, census)
    current = scoring.identity if scoring else None
    control, no_control = None, None
    if named:
        control = RunSpec.asking(run, judge, named, "control", tier)
    elif scoring and scoring.identity and scoring.rubric_version:
        if old_judge := context.judges.control(scoring.identity, judge):
            old = Wordings(store, runs).version(scoring.rubric_version)
            control = RunSpec.asking(run, old_judge, old, "control", tier)
        else:
            no_control = f"the stored scores are from {scoring.identity}, which cannot be asked again here"
    else:
        no_control = "no stored score has a known wording. Name the old one with --against RUBRIC"

    old_fingerprints = control.fingerprints if control else {}
    edited = tuple(name for name, each in trial.fingerprints.items() if each != old_fingerprints.get(name))
    if labelled:
        sample = ids_with_labels(store, rubric, edited or tuple(rubric.traits), selection)
    else:
        sample = draw(selected_ids(store, selection), size, seed)
    job = _TrialJob(
        command="try",
        run=run,
        trial=trial,
        control=control,
        selection=selection,
        on_labels=labelled,
        current_judge=current,
        reworded=current is not None and _has_stale_scores(census, rubric, current),
    )
    plan = TrialPlan(
        judge=judge.identity,
        sample=sample,
        population=census.messages,
        edited=edited,
        no_control=no_control,
        compares_judges=current != judge.identity if current else not named and context.judges.is_chosen,
        _job=job,
    )
    for spec in job.specs:
        Forecaster(plan, job, store, context).score(spec, read_evaluations(store, sample))
    if plan.waiting and not plan.obstacle:
        plan.obstacle = (
            f"{plan.waiting:,} of the sampled messages wait in a batch for answers under this very wording, which a "
            "trial would buy again. Repeat the command that sent the batch to collect it. `traitgraph diff` then "
            "shows what has moved."
        )
    return plan


def _scoring_run(runs: Sequence[Run], census: Census) -> Run | None:
    """Return the run whose wording and judge account for the most stored scores; of equals, the latest."""
    counts = {stored: messages for trait in census.traits for stored, messages in census.of(trait).items()}

    def accounted(run: Run) -> int:
        return sum(counts.get(each, 0) for each in run.fingerprints)

    return max(
        (run for run in runs if run.changed and not run.undone_by and accounted(run)), key=accounted, default=None
    )


def _has_stale_scores(census: Census, rubric: Rubric, judge: JudgeIdentity) -> bool:
    today = fingerprints(rubric, judge)
    return any(stored.state(today[name]) == "stale" for name in today for stored in census.of(name))


def _called_in(spec: RunSpec, trait: Trait) -> str | None:
    """Return the name that a trait has in a spec's wording, if it is there at all."""
    return next((name for name in (trait.name, trait.was) if name in spec.rubric.traits), None)


def _applies_in_part(pairs: PairedScores | None) -> bool:
    return pairs is not None and pairs.not_applicable[1] > 0


class _TrialReader:
    """Reads a trial's answers back from the store, so that reused and new ones count alike."""

    def __init__(self, store: Store, plan: TrialPlan, job: _TrialJob) -> None:
        self.tally = Tally()
        self.labelled: dict[str, LabelledChange] = defaultdict(LabelledChange)
        self._store, self._plan, self._job = store, plan, job
        self._rubric: Rubric = job.trial.rubric
        self._wordings = Wordings(store, list_runs(store), [self._rubric])
        self._from_stored: dict[str, ClusteredPairs] = defaultdict(ClusteredPairs)
        self._fresh: dict[str, ClusteredPairs] = defaultdict(ClusteredPairs)
        self._side_by_side: dict[str, list[ThreeAnswers]] = defaultdict(list)
        self._evaluations = evaluations = [
            each.renamed(self._rubric.renames) for each in read_evaluations(store, plan.sample)
        ]
        self._answers = {
            (spec.purpose, each.evaluation.message.id): each
            for spec in job.specs
            for each in read_answers(store, spec, evaluations)
        }
        self._clusters = clusters_of(store, plan.sample)
        self._opinions = read_labels_and_controls(store, plan.sample, self._rubric.renames)
        for trait in self._rubric.traits.values():
            for evaluation in evaluations if job.trial.judge.covers(trait) else ():
                self._add(evaluation, trait)

    def _add(self, evaluation: StoredEvaluation, trait: Trait) -> None:
        pairs, after = self.tally.of(trait), self._answer(self._job.trial, evaluation, trait)
        if after is None:
            return
        stored, control = self._stored(evaluation, trait), self._job.control
        before = self._answer(control, evaluation, trait) if control and _called_in(control, trait) else stored
        if stored and before and before is not stored and self._same_wording(stored, before):
            pairs.add_noise(stored.score, before.score)
        id = evaluation.message.id
        label = consensus(self._opinions[id, trait.name].labels_for(trait).values())
        # What code answered is the same under every judge, and would flatter their agreement.
        if self._answers["trial", id].judgments[trait.name].judge == self._job.trial.judge.kind:
            self._side_by_side[trait.name].append(ThreeAnswers(after.score, stored.score if stored else None, label))
        self.tally.add(
            id, trait, before, after, label, cluster=self._clusters.get(id), edited=trait.name in self._plan.edited
        )
        if before and label is not None:
            count_change(self.labelled[trait.name], id, (before.score, after.score), label, trait.scale)
        if not isinstance(after.score, str):
            self._fresh[trait.name].add_one(after.score)
            if stored and not isinstance(stored.score, str) and stored.fingerprint.is_on_scale_of(trait):
                self._from_stored[trait.name].add_one(after.score - stored.score)

    def _same_wording(self, stored: SourcedScore, control: SourcedScore) -> bool:
        """Say whether the two are under one wording. For imported scores that is the user's word, in `--against`."""
        return stored.fingerprint == control.fingerprint or self._wordings.run_behind(stored.fingerprint) is None

    def _answer(self, which: RunSpec, evaluation: StoredEvaluation, trait: Trait) -> SourcedScore | None:
        name, answers = _called_in(which, trait), self._answers[which.purpose, evaluation.message.id]
        if name is None or (answer := answers.score(name)) is None:
            return None
        score = convert(answer.value, which.rubric.traits[name], trait)
        return None if score is None else SourcedScore(score, answers.judgments[name].id, which.fingerprints[name])

    def _stored(self, evaluation: StoredEvaluation, trait: Trait) -> SourcedScore | None:
        current = evaluation.history.judges_own(trait.name)
        score = self._wordings.on_scale_of(trait, current.score, current.fingerprint) if current else None
        return (
            SourcedScore(score, str(current.judgment), current.fingerprint) if current and score is not None else None
        )

    def judges(self) -> JudgeComparison:
        """Return how the trial's judge compares with the one behind the stored scores."""
        return compare_judges(
            self._store,
            self._evaluations,
            [(self._rubric.traits[name], rows) for name, rows in self._side_by_side.items()],
            current=self._job.current_judge,
            tried=self._job.trial.judge,
            reworded=self._job.reworded,
        )

    def projections(self) -> dict[str, Projection]:
        """Return, by trait, the mean that re-scoring every selected message would give."""
        plan, traits = self._plan, self._rubric.traits
        store, selection = self._store, self._job.selection
        by_part = weights_of(store, self._rubric, selection)
        stored = trait_means(store, cypher_filter(store, selection), self._rubric, by_part)
        # Where every message has a score, the sample need only tell how far they move.
        means = {
            name: each.mean
            for name, each in stored.items()
            if each.n == plan.population and not _applies_in_part(self.tally.pairs.get(name))
        }
        samples = {name: self._from_stored[name] if name in means else self._fresh[name] for name in self.tally.pairs}
        # Where a trait does not apply to every message, the sample stands for those that it does apply to.
        applying = {
            name: plan.population * (1 - pairs.not_applicable[1] / len(plan.sample))
            for name, pairs in self.tally.pairs.items()
        }
        found = {
            name: project(each, means.get(name, 0.0), round(applying[name]), traits[name].scale)
            for name, each in samples.items()
        }
        return {name: each for name, each in found.items() if each}
