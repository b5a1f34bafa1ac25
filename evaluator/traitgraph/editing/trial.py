"""Try an edit on a sample, beside a control under the old wording, and promote nothing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from traitgraph.editing.comparison import Comparison, Reading, Tally, read_opinions
from traitgraph.errors import InputError
from traitgraph.judges.claude.judge import KIND
from traitgraph.judges.offline import OfflineJudge
from traitgraph.judges.protocol import Judge
from traitgraph.rubric.fingerprint import OFFLINE, JudgeIdentity, mark_of, scale_mark
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.runs.outcome import Outcome
from traitgraph.runs.passes import Pass, draw, forecast_passes, new_pass, run_passes, sampled_entries
from traitgraph.runs.plan import Forecast
from traitgraph.selection import Selection, bounded, pages
from traitgraph.stats.paired import Moments, Projection, compare, project
from traitgraph.store.census import Census, take_census
from traitgraph.store.evaluations import Entry, read_judgments, standing
from traitgraph.store.runs import Run, list_runs, new_run_id
from traitgraph.store.wordings import Wordings, convert
from traitgraph.workspace import Workspace
from traitgraph_graph.store import Store


@dataclass(kw_only=True)
class TrialPlan(Forecast):
    sample: Sequence[str]
    population: int
    edited: tuple[str, ...]
    """The traits whose wording or judge differs from the control's. With no control, all."""
    no_control: str | None
    """Why there is no control, when there is none."""
    _trial: Pass = field(repr=False)
    _control: Pass | None = field(repr=False)
    _selection: Selection = field(repr=False)

    @property
    def _passes(self) -> list[tuple[Pass, Sequence[str]]]:
        return [(each, self.sample) for each in (self._trial, self._control) if each]


@dataclass(frozen=True, kw_only=True)
class Trial(Comparison):
    rubric: str
    edited: tuple[str, ...]
    projected: Mapping[str, Projection]
    sample: int
    population: int
    no_control: str | None
    outcome: Outcome

    @property
    def spillover(self) -> list[str]:
        """Traits that moved although they were not edited. Re-scoring only the edited ones would leave these behind."""
        return [name for name, shift in self.traits.items() if shift.moved and name not in self.edited]


def plan_trial(workspace: Workspace, *, size: int, seed: int, against: str | None, selection: Selection) -> TrialPlan:
    if size < 1:
        raise InputError(f"a sample of {size} shows nothing. Give 1 or more.")
    _, catalog, sourced = workspace.open()
    named = against and (workspace.rubric_file(against) or workspace.rubric_named(against, catalog)).rubric
    store, rubric, judge = workspace.required_store(), sourced.rubric, workspace.judge(catalog)
    if judge is None:
        raise InputError("a trial needs a judge, and --judge none names none.")
    census = take_census(store, rubric.traits, selection)
    if not census.messages:
        raise InputError("no message is selected, so there is nothing to try the rubric on.")

    run, tier, runs = new_run_id(), workspace.settings.tier, list_runs(store)
    trial = new_pass(run, judge, rubric, "trial", tier)
    control, no_control = None, None
    if named:
        control = new_pass(run, judge, named, "control", tier)
    elif (scoring := _scoring_run(runs, census)) and scoring.identity and scoring.rubric_version:
        if old_judge := _judge_again(workspace, scoring.identity, judge):
            old = Wordings(store, runs).version(scoring.rubric_version)
            control = new_pass(run, old_judge, old, "control", tier)
        else:
            no_control = f"the stored scores are from {scoring.identity}, which cannot be asked again here"
    else:
        no_control = "no stored score has a known wording. Name the old one with --against RUBRIC"

    old_fingerprints = control.goal.fingerprints if control else {}
    plan = TrialPlan(
        sample=draw((id for page in pages(store, selection) for id in page), size, seed),
        population=census.messages,
        edited=tuple(name for name, each in trial.goal.fingerprints.items() if each != old_fingerprints.get(name)),
        no_control=no_control,
        _trial=trial,
        _control=control,
        _selection=selection,
    )
    forecast_passes(workspace, store, plan, plan._passes)
    return plan


def _scoring_run(runs: Sequence[Run], census: Census) -> Run | None:
    """The run whose wording and judge account for the most stored scores; of equals, the latest."""
    counts = {stored: messages for trait in census.traits for stored, messages in census.of(trait).items()}

    def accounted(run: Run) -> int:
        return sum(counts.get(each, 0) for each in run.fingerprints)

    return max(
        (run for run in runs if run.changed and not run.undone_by and accounted(run)), key=accounted, default=None
    )


def _judge_again(workspace: Workspace, identity: JudgeIdentity, today: Judge) -> Judge | None:
    if identity == today.identity:
        return today
    if identity.kind == OFFLINE:
        return OfflineJudge(workspace.settings.filler_phrases)
    # A trial on the offline screen must not start spending money on its control.
    if identity.kind == KIND == today.identity.kind and identity.version == today.identity.version:
        return workspace.claude(identity)
    return None


def run_trial(workspace: Workspace, plan: TrialPlan) -> Trial:
    store = workspace.required_store()
    outcome = run_passes(workspace, store, "try", plan, plan._passes)
    reader = _Reader(store, plan)
    return Trial(
        run=outcome.run,
        rubric=plan._trial.goal.rubric.name,
        traits=compare(reader.tally.pairs),
        movers=reader.tally.movers(store),
        caveats=reader.tally.caveats(),
        edited=plan.edited,
        projected=reader.projections(),
        sample=len(plan.sample),
        population=plan.population,
        no_control=plan.no_control,
        outcome=outcome,
    )


class _Reader:
    """Reads a trial's answers back from the store, so that reused and new ones count alike."""

    def __init__(self, store: Store, plan: TrialPlan) -> None:
        self.tally = Tally()
        self._store, self._plan = store, plan
        self._rubric: Rubric = plan._trial.goal.rubric
        self._wordings = Wordings(store, list_runs(store), [self._rubric])
        self._from_stored: dict[str, Moments] = defaultdict(Moments)
        self._fresh: dict[str, Moments] = defaultdict(Moments)
        entries = list(sampled_entries(store, plan.sample))
        wanted = [
            (entry.message.id, id)
            for entry in entries
            for each, _ in plan._passes
            for id in each.answers(entry).values()
        ]
        self._judgments: Mapping[str, Mapping[str, Any]] = read_judgments(store, wanted)
        self._opinions = read_opinions(store, plan.sample)
        for trait in self._rubric.traits.values():
            for entry in entries if plan._trial.goal.judge.covers(trait) else ():
                self._add(entry, trait)

    def _add(self, entry: Entry, trait: Trait) -> None:
        pairs, after = self.tally.of(trait), self._answer(self._plan._trial, entry, trait)
        if after is None:
            return
        stored, control = self._stored(entry, trait), self._plan._control
        before = self._answer(control, entry, trait) if control and trait.name in control.goal.rubric.traits else stored
        if stored and before and before is not stored and self._same_wording(stored, before):
            pairs.noise.add(before.score - stored.score)
        id = entry.message.id
        label = self._opinions[id, trait.name].label(trait)
        self.tally.add(id, trait, before, after, label, edited=trait.name in self._plan.edited)
        self._fresh[trait.name].add(after.score)
        if stored and mark_of(stored.fingerprint) == scale_mark(trait):
            self._from_stored[trait.name].add(after.score - stored.score)

    def _same_wording(self, stored: Reading, control: Reading) -> bool:
        """For imported scores that is the user's word, given with `--against`."""
        return stored.fingerprint == control.fingerprint or self._wordings.run_behind(stored.fingerprint) is None

    def _answer(self, which: Pass, entry: Entry, trait: Trait) -> Reading | None:
        judgment = which.answers(entry).get(trait.name)
        if judgment is None:
            return None
        score = convert(self._judgments[judgment][f"trait_{trait.name}"], which.goal.rubric.traits[trait.name], trait)
        return Reading(score, judgment, which.goal.fingerprints[trait.name])

    def _stored(self, entry: Entry, trait: Trait) -> Reading | None:
        current = standing(entry.promotions(trait.name))
        score = self._wordings.on_scale_of(trait, current.score, current.fingerprint) if current else None
        return Reading(score, str(current.judgment), current.fingerprint) if current and score is not None else None

    def projections(self) -> dict[str, Projection]:
        plan, traits = self._plan, self._rubric.traits
        marks = [{"name": name, "mark": scale_mark(trait)} for name, trait in traits.items()]
        rows = self._store.read("evaluations/means", traits=marks, **bounded(self._store, plan._selection))
        # Where every message has a score, the sample need only tell how far they move.
        means = {row["trait"]: row["mean"] for row in rows if row["n"] == plan.population}
        samples = {name: self._from_stored[name] if name in means else self._fresh[name] for name in self.tally.pairs}
        found = {
            name: project(each, means.get(name, 0.0), plan.population, traits[name].scale)
            for name, each in samples.items()
        }
        return {name: each for name, each in found.items() if each}
