"""The public face of the library: whatever the command line does, a `Project` does."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, Self, Unpack, cast

from traitgraph import scaffold
from traitgraph.agreement.calibrating import Calibration, calibrate
from traitgraph.arguments import (
    AuditArguments,
    DeepArguments,
    DiscoveryArguments,
    IngestArguments,
    ReadArguments,
    ReplayArguments,
    RescoreArguments,
    TrialArguments,
    TuningArguments,
    WatchArguments,
)
from traitgraph.audit import Audit, AuditPlan, plan_audit
from traitgraph.comparing.agents import AgentComparison, compare_agents
from traitgraph.comparing.diff import diff
from traitgraph.comparing.reruns import WhichTrials
from traitgraph.comparing.shifts import Comparison
from traitgraph.database import Database
from traitgraph.discovery.adopting import Adoption, adopt
from traitgraph.discovery.editing import edit_modes
from traitgraph.discovery.running import Discovery, DiscoveryPlan, plan_discovery
from traitgraph.dispatch.throttle import ApproveSpending
from traitgraph.errors import InputError
from traitgraph.gate.check import GateResult, check
from traitgraph.gate.estimates import Estimates, bias_warnings, estimate
from traitgraph.gate.thresholds import read_thresholds
from traitgraph.interpreter import fewer_collections
from traitgraph.judges.protocol import Judge
from traitgraph.judges.registry import providers
from traitgraph.labels.importing import forget_rater
from traitgraph.labels.sampling import DrawnSample, draw_sample
from traitgraph.progress import OnProgress, silent
from traitgraph.queries.answering import QueryResult, answer
from traitgraph.queries.conversations import Conversation, show_conversation
from traitgraph.queries.export import ExportFormat, ExportOrder, export, format_for
from traitgraph.queries.files import Query, find_query, library
from traitgraph.queries.modes import FailureMode, modes_of_selection
from traitgraph.queries.requests import SentRequest, requests_for
from traitgraph.queries.show import Evaluation, show
from traitgraph.queries.tidy import tidy_scores
from traitgraph.queries.write_back import WrittenBack, write_back
from traitgraph.readers import ReadOptions
from traitgraph.replay.results import ReplayResult
from traitgraph.replay.running import ReplayPlan, plan_replay, read_result
from traitgraph.replay.targets import NamedTarget, agents_for
from traitgraph.report.write import Report, write_report
from traitgraph.review.reviewing import Review
from traitgraph.rubric.lint import Finding, lint
from traitgraph.rubric.model import Unit
from traitgraph.runs.corrections import Correction, correct
from traitgraph.runs.delete import delete
from traitgraph.runs.ingest import Source, plan_ingest, read_input
from traitgraph.runs.plan import Plan
from traitgraph.runs.redact import Redaction, redact
from traitgraph.runs.rescore import RescoreOrder, plan_rescore
from traitgraph.runs.status import Status, status
from traitgraph.runs.undo import Undone, undo
from traitgraph.scoring.approval import Approval, approval_for
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.forecast import Forecast, Result
from traitgraph.scoring.outcome import Outcome
from traitgraph.selection import EVERYTHING, Selection, rate_in
from traitgraph.services.registry import is_service
from traitgraph.settings import HOME, Environment, Settings, WatchSettings, find_root, load_settings
from traitgraph.store.catalog import load_version
from traitgraph.store.gaps import delete_gaps, read_gaps
from traitgraph.store.reading.conversations import names_a_conversation
from traitgraph.store.replays import replay_names
from traitgraph.store.runs import Run, find_run, list_runs
from traitgraph.store.selecting import cypher_filter, resolve, selected_ids
from traitgraph.trying import deep
from traitgraph.trying.cases import CaseResults, CasesPlan, plan_cases
from traitgraph.trying.deep import DeepPlan
from traitgraph.trying.survey import Survey
from traitgraph.trying.trial import Trial, TrialPlan, plan_trial
from traitgraph.tuning.planning import TuningPlan, plan_tuning
from traitgraph.tuning.running import Tuning
from traitgraph.watching.running import WatchOutcome, WatchPlan, plan_watch
from traitgraph.watching.trends import Trends, read_trends
from traitgraph.workspace.connection import StoreConnection
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.rubrics import RubricChoice
from traitgraph.workspace.view import StoreView

log = logging.getLogger("traitgraph")


class Project:
    """A store, a rubric and a judge, found from `folder` as the command line finds them.

    `settings` are those of `traitgraph.toml`, which they override. `judge` is a name or a judge of your own, and
    `client` a ready-made Anthropic client. The rubric is read again at every call, so an edit counts at once.
    `allow_code` lets a rubric's Python checks run, with this process's rights.
    Nothing here asks before it spends money: look at a plan first, or set `max_cost`.
    """

    _place: tuple[Path, Environment] | None = None

    def __init__(
        self,
        folder: str | Path = ".",
        *,
        rubric: str | Path | None = None,
        judge: str | Judge | None = None,
        client: Any = None,
        on_progress: OnProgress = silent,
        allow_code: bool = False,
        **settings: object,
    ) -> None:
        root, environment = self._place or (find_root(Path(folder)), Environment())
        named, own = (judge, None) if judge is None or isinstance(judge, str) else (None, judge)
        loaded = load_settings(root, {"rubric": rubric and str(rubric), "judge": named, **settings})
        self._folder, self._root, self._environment = Path(folder).resolve(), root, environment
        self._on_progress = on_progress
        self._rubric = RubricChoice(loaded.rubric, explicit=rubric is not None)
        self._connection = StoreConnection(root, environment, idle_minutes=loaded.idle_minutes, on_progress=on_progress)
        self._judges = JudgeChoice(loaded, providers(loaded, environment, client, self._connection.home.lessons), own)
        self._context = RunContext(
            judges=self._judges,
            settings=loaded,
            connection=self._connection,
            on_progress=on_progress,
            allow_code=allow_code or environment.traitgraph_allow_code,
        )

    @classmethod
    def isolated(cls, folder: str | Path, **arguments: Any) -> Self:
        """Open a project with a private store in `folder`, whatever store the environment or the folders above name.

        It takes the same arguments as `Project`.
        """
        project, root = cls.__new__(cls), Path(folder).resolve()
        project._place = root, Environment(traitgraph_home=root / HOME, neo4j_uri=None)  # noqa: SLF001
        cls.__init__(project, root, **arguments)
        return project

    def _view(self, rubric: RubricChoice | None = None) -> StoreView:
        return StoreView(self._connection, rubric or self._rubric)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection to the store. A private server stops by itself once it is idle."""
        self._connection.close()

    @property
    def root(self) -> Path:
        """The project's folder: the nearest one upwards with a store or a `traitgraph.toml`, else the one given."""
        return self._root

    @property
    def settings(self) -> Settings:
        """A copy of the settings in force, from the arguments, the environment and `traitgraph.toml`."""
        return self._context.settings.model_copy(deep=True)

    @property
    def database(self) -> Database:
        """The server that holds the store."""
        return Database(self._connection)

    def init(self, template: str | None = None) -> scaffold.Scaffold:
        """Write `traitgraph.toml` and an editable copy of the rubric, or of a template, and use that from now on."""
        written = scaffold.init(self._root, self._view(), self._judges, template, self._context.settings.cloud)
        self._context.settings.rubric = str(written.rubric)
        self._rubric = replace(self._rubric, path_or_name=str(written.rubric))
        return written

    def write_skills(self) -> list[Path]:
        """Write two skills for a coding assistant under the project's `.claude/skills`, and return their files."""
        return scaffold.write_skills(self._root)

    def trait_names(self) -> list[str]:
        """Return the rubric's dimensions and traits, which is what `traits` may name. This starts no server."""
        rubric = self._rubric.load()
        return [*(dimension.name for dimension in rubric.dimensions), *rubric.traits]

    def plan_ingest(
        self,
        sources: Source | Iterable[Source],
        *,
        select: Selection = EVERYTHING,
        batch: bool = False,
        take_over: bool = False,
        replace_text: bool = False,
        keep_fingerprints: bool = False,
        sample: str | float | None = None,
        **reading: Unpack[ReadArguments],
    ) -> Plan:
        """Read files, folders or dicts, and work out what storing and scoring them would take.

        With `replace_text`, a stored message takes the input's text and context even where they are shorter.
        With `keep_fingerprints`, an export's scores are taken as they were made, and so can go stale.
        With `sample`, such as `"5%"`, only that share of the conversations is judged.
        """
        options, view, rate = ReadOptions(**reading), self._view(), None if sample is None else rate_in(sample)
        with fewer_collections():
            staged = read_input(
                view, _several(sources), options, select, self._context, keep_fingerprints=keep_fingerprints
            )
            return plan_ingest(
                view,
                self._context,
                staged,
                batch=batch,
                take_over=take_over,
                replace_text=replace_text,
                keep_secrets=options.keep_secrets,
                sample=rate,
            )

    def plan_rescore(
        self,
        traits: str | Sequence[str] = (),
        *,
        select: Selection = EVERYTHING,
        force: bool = False,
        full: bool = False,
        accept: bool = False,
        batch: bool = False,
        take_over: bool = False,
        replace_corrections: bool = False,
        locate: bool = False,
        sample: str | float | None = None,
    ) -> Plan:
        """Work out what refreshing stale and missing scores would take. `traits` names traits or dimensions.

        With `locate`, the judge is then asked at which turn each failed conversation went wrong.
        """
        order = RescoreOrder(
            traits=_names(traits),
            selection=select,
            force=force,
            full=full,
            accept=accept,
            batch=batch,
            take_over=take_over,
            replace_corrections=replace_corrections,
            locate=locate,
            sample=None if sample is None else rate_in(sample),
        )
        return plan_rescore(self._view(), self._context, order)

    def approval_for(self, plan: Forecast[Any], *, can_ask: bool = True) -> Approval:
        """Say whether a plan costs enough to ask about first, by `confirm_above`, as the command line does."""
        return approval_for(plan, self._context.settings, can_ask=can_ask)

    def apply(self, plan: Forecast[Result], *, wait: bool = False, approve: ApproveSpending | None = None) -> Result:
        """Carry out any plan. With `wait`, a batch run returns only when its batches have been collected.

        `approve` is told the dollars spent so far, first 0, and returns how many the run may spend in all before it
        is called again, or `None` to stop the run.
        """
        with fewer_collections():
            return plan.carry_out(replace(self._context, approve_spending=approve, waits_for_batches=wait))

    def ingest(self, sources: Source | Iterable[Source], **options: Unpack[IngestArguments]) -> Outcome:
        """Store messages and score what they lack: `plan_ingest`, applied."""
        return self.apply(self.plan_ingest(sources, **options))

    def rescore(self, traits: str | Sequence[str] = (), **options: Unpack[RescoreArguments]) -> Outcome:
        """Refresh stale and missing scores: `plan_rescore`, applied."""
        return self.apply(self.plan_rescore(traits, **options))

    def plan_watch(
        self,
        source: str | Path,
        *,
        sample: str | float | None = None,
        daily_budget: float | None = None,
        by: str | None = None,
        write_back: bool = False,
        reset_baseline: bool = False,
        select: Selection = EVERYTHING,
        **reading: Unpack[ReadArguments],
    ) -> WatchPlan:
        """Read what is new in a file, a folder or a tracing service, and work out what a pass over it would take.

        `sample`, `daily_budget` and `by` are remembered once the plan is applied.
        """
        if daily_budget is not None and not daily_budget >= 0:
            raise InputError(f"--daily-budget takes 0 or more dollars, not {daily_budget}.")
        given = WatchSettings(sample=sample, daily_budget=daily_budget, by=by, write_back=write_back)
        options = ReadOptions(**reading)
        return plan_watch(self._view(), self._context, str(source), given, options, select, reset=reset_baseline)

    def watch(self, source: str | Path, **options: Unpack[WatchArguments]) -> WatchOutcome:
        """Store what is new, judge a sample, and test for a change: `plan_watch`, applied."""
        return cast(WatchOutcome, self.apply(self.plan_watch(source, **options)))

    def trends(self, source: str | None = None, segment: str | None = None) -> Trends:
        """Return each trait by day with its baseline and alarms: of a watched source or segment, or of all messages."""
        view = self._view()
        return read_trends(view.store, view.rubric, EVERYTHING, source, segment)

    def plan_trial(
        self,
        *,
        sample: int = 50,
        seed: int = 0,
        against: str | Path | None = None,
        select: Selection = EVERYTHING,
        labelled: bool = False,
    ) -> TrialPlan:
        """Work out what trying the rubric on a sample would take. `against` names the control's wording.

        With `labelled`, the labelled messages take the place of the sample.
        """
        old = RubricChoice(str(against)) if against else None
        return plan_trial(
            self._view(), self._context, size=sample, seed=seed, against=old, selection=select, labelled=labelled
        )

    def trial(self, **options: Unpack[TrialArguments]) -> Trial:
        """Judge a sample and its control, and promote nothing: `plan_trial`, applied."""
        return self.apply(self.plan_trial(**options))

    def plan_tuning(
        self, trait: str, *, rounds: int = 6, apply: bool = False, select: Selection = EVERYTHING
    ) -> TuningPlan:
        """Work out what rewording a trait from its labels would take. `apply` writes a recommended wording."""
        return plan_tuning(self._view(), self._context, trait, rounds=rounds, apply=apply, selection=select)

    def tune(self, trait: str, **options: Unpack[TuningArguments]) -> Tuning:
        """Search for a better wording, and test it on held-out labels: `plan_tuning`, applied. No score changes."""
        return self.apply(self.plan_tuning(trait, **options))

    def plan_discovery(
        self,
        *,
        size: int = 100,
        seed: int = 0,
        about: str | None = None,
        batch: bool = False,
        select: Selection = EVERYTHING,
    ) -> DiscoveryPlan:
        """Work out what reading a sample of conversations for their failure modes would take. It needs no rubric.

        `about` says what the product is for, and what counts as bad. The store keeps it for later runs.
        """
        return plan_discovery(self._view(), self._context, select, size=size, seed=seed, about=about, batch=batch)

    def discover(self, **options: Unpack[DiscoveryArguments]) -> Discovery:
        """Note what went wrong in a sample, and group the notes: `plan_discovery`, applied. No score changes."""
        return self.apply(self.plan_discovery(**options))

    def edit_modes(
        self,
        *,
        rename: Mapping[str, str] | None = None,
        merge: Mapping[str, str] | None = None,
        dismiss: str | Sequence[str] = (),
    ) -> list[FailureMode]:
        """Rename failure modes, merge each key of `merge` into its value, or dismiss some. Returns those that stand."""
        store = self._connection.required_store()
        edit_modes(store, rename=rename or {}, merge=merge or {}, dismiss=_names(dismiss))
        return modes_of_selection(store, cypher_filter(store, EVERYTHING))

    def adopt(self, modes: str | Sequence[str]) -> Adoption:
        """Write failure modes into the rubric as traits. With no rubric it starts one, which a new `Project` uses."""
        return adopt(self._view(), _names(modes))

    def lint(self, rubric: str | Path | None = None) -> list[Finding]:
        """Return the wording in a rubric that is known to mislead a judge. This calls none, and starts no server."""
        return lint((RubricChoice(str(rubric)) if rubric else self._rubric).load())

    def plan_test(self, cases: Sequence[str] = ()) -> CasesPlan:
        """Work out what running the rubric's own cases, or those named, would take."""
        return plan_cases(self._rubric.load(), self._context, [cases] if isinstance(cases, str) else cases)

    def test(self, cases: Sequence[str] = ()) -> CaseResults:
        """Run the rubric's own cases through the judge: `plan_test`, applied."""
        return self.apply(self.plan_test(cases))

    def plan_deep(
        self,
        text: str | None = None,
        *,
        sources: Source | Iterable[Source] = (),
        prompt: str | None = None,
        evidence: str | None = None,
        last_only: bool = False,
        save: bool = False,
        select: Selection = EVERYTHING,
        **reading: Unpack[ReadArguments],
    ) -> DeepPlan:
        """Work out what judging replies for ergonomics would take: `text`, `sources`, else the latest transcript's."""
        rubric, options, sources = deep.rubric_for_deep(self._rubric), ReadOptions(**reading), list(_several(sources))
        if text is None and not sources:
            sources = [deep.latest_transcript_of(self._folder, self._environment.claude_config_dir.expanduser())]
        order = deep.DeepOrder(
            text=text,
            sources=sources,
            prompt=prompt,
            evidence=evidence,
            last_only=last_only,
            options=options,
            selection=select,
        )
        view = self._view(rubric) if save else None
        staged = deep.read_replies(order, self._on_progress, view)
        if view:
            return deep.plan_saving(view, self._context, staged, keep_secrets=options.keep_secrets)
        return deep.plan_in_passing(rubric.load(), self._context, staged)

    def deep(self, text: str | None = None, **options: Unpack[DeepArguments]) -> Survey:
        """Check replies for ergonomics: `plan_deep`, applied. The report on a single reply is the result's `last`."""
        return self.apply(self.plan_deep(text, **options))

    def plan_audit(
        self, *, repeat: int = 0, router: int = 0, seed: int = 0, select: Selection = EVERYTHING
    ) -> AuditPlan:
        """Work out what an audit would take. Only `repeat` and `router`, both numbers of messages, cost anything."""
        return plan_audit(self._view(), self._context, select, repeat=repeat, router=router, seed=seed)

    def audit(self, **options: Unpack[AuditArguments]) -> Audit:
        """Look for the usual faults of a judge in its scores: `plan_audit`, applied. No score changes."""
        return self.apply(self.plan_audit(**options))

    def sample(
        self,
        file: str | Path,
        *,
        size: int = 100,
        by: str | None = None,
        seed: int | None = None,
        traits: str | Sequence[str] = (),
        raters: str | Sequence[str] = (),
        overlap: int = 0,
        select: Selection = EVERYTHING,
    ) -> DrawnSample:
        """Draw messages at random, and write a blind web page, CSV or XLSX to label, for `calibrate` to read back.

        Each of the `raters` gets a file of their own, with the `overlap` that they all get and a part of the rest.
        """
        return draw_sample(
            self._view(),
            Path(file).expanduser(),
            select,
            size=size,
            by=by,
            seed=seed,
            traits=_names(traits),
            raters=_names(raters),
            overlap=overlap,
        )

    def calibrate(
        self,
        labels: str | Path | Iterable[str | Path] = (),
        *,
        mapping: Mapping[str, str] | None = None,
        encoding: str | None = None,
        worst: int = 5,
        random: bool = False,
        select: Selection = EVERYTHING,
    ) -> Calibration:
        """Keep the labels in these files, and compare the judge with them, or with all stored.

        `random` declares that the labelled messages are a random sample of the selected ones.
        """
        paths = [Path(each).expanduser() for each in ([labels] if isinstance(labels, str | Path) else labels)]
        return calibrate(
            self._view(),
            self._judges,
            self._root,
            paths,
            select,
            mapping=mapping or {},
            encoding=encoding,
            worst=worst,
            random=random,
        )

    def forget_rater(self, rater: str) -> None:
        """Remove a rater's labels from the store."""
        forget_rater(self._connection.required_store(), rater)

    def estimate(self, *, by: str | None = None, select: Selection = EVERYTHING) -> Estimates:
        """Return the judge's figures beside those that people would find, going by the labels of samples."""
        return estimate(self._view(), self._judges, select, by=by)

    def correct(
        self, id: str, scores: Mapping[str, float | str], *, why: str | None = None, rater: str | None = None
    ) -> Correction:
        """Set some of one message's scores by hand. `undo` reverses it."""
        return correct(self._view(), id, scores, why=why, rater=rater)

    def compare(
        self,
        a: str,
        b: str,
        *,
        traits: str | Sequence[str] = (),
        pair_by: str | None = None,
        cluster_by: str = "case",
        trials: WhichTrials | None = None,
        top: int = 10,
        select: Selection = EVERYTHING,
    ) -> AgentComparison:
        """Test agent `b` against agent `a` on paired replies, and list `top` pairs for each trait and direction."""
        return compare_agents(
            self._view(),
            self._judges,
            (a, b),
            select,
            traits=_names(traits),
            pair_by=pair_by,
            cluster_by=cluster_by,
            trials=trials,
            top=top,
        )

    def plan_replay(
        self,
        target: NamedTarget,
        *,
        name: str,
        control: NamedTarget | None = None,
        failing: str | None = None,
        traits: str | Sequence[str] = (),
        repeat: int = 3,
        system: str | Path | None = None,
        tools: str | Path | None = None,
        select: Selection = EVERYTHING,
    ) -> ReplayPlan:
        """Work out what asking an agent again, at stored points, would take. A named function is imported now.

        `target` and `control` are functions, `MODULE:FUNCTION` or addresses. `system` and `tools` are files.
        """
        view = self._view()
        agents = agents_for(
            target, control, system=system, tools=tools, folder=self._folder, environment=self._environment
        )
        return plan_replay(
            view, self._context, agents, select, name=name, failing=failing, traits=_names(traits), repeat=repeat
        )

    def replay(self, target: NamedTarget, *, name: str, **options: Unpack[ReplayArguments]) -> ReplayResult:
        """Test a new version of an agent against the old one: `plan_replay`, applied. No message's score changes."""
        return self.apply(self.plan_replay(target, name=name, **options))

    def replays(self) -> list[str]:
        """Return the names that replayed turns are stored under, the latest first."""
        return replay_names(self._connection.required_store())

    def show_replay(self, name: str) -> ReplayResult:
        """Return the result of all that was replayed under a name. This calls neither an agent nor a judge."""
        view = self._view()
        return read_result(view.store, name, view.rubric, trusts_the_screen=self._judges.names_the_screen)

    def check(
        self, *, trials: WhichTrials | None = None, select: Selection = EVERYTHING, **thresholds: object
    ) -> GateResult:
        """Test the scores against the `[check]` table of `traitgraph.toml`, and `thresholds` with the same keys."""
        view = self._view()
        return check(
            view, self._judges, read_thresholds(view.rubric, self._context.settings.check, thresholds), select, trials
        )

    def status(self, *, select: Selection = EVERYTHING) -> Status:
        """Count the scores that are current, stale, imported and missing, and price a refresh. This calls no judge."""
        return status(self._view(), self._context, select)

    def runs(self) -> list[Run]:
        """Return every run, newest first."""
        return list_runs(self._connection.existing_store())

    def find_run(self, run: str) -> Run:
        """Return the run whose id starts like this."""
        return find_run(self.runs(), run)

    def diff(self, run: str | None = None) -> Comparison:
        """Return what a run did to the scores (default: the latest that changed any and is not undone)."""
        return diff(self._connection.required_store(), run)

    def undo(self, run: str | None = None, *, before_removing: Callable[[Run], None] | None = None) -> Undone:
        """Put back the scores that a run replaced (default: the latest run that changed any and is not undone).

        If that run replaced none, so that its scores would only go, `before_removing` is called first, and may raise.
        """
        return undo(self._connection.required_store(), self._context, run, before_removing)

    def write_rubric(self, run: str, folder: str | Path) -> None:
        """Write out the wording that a run used, into a new folder."""
        store = self._connection.required_store()
        found = find_run(list_runs(store), run)
        if found.rubric_version is None:
            raise InputError(f"run {found.id} ({found.command}) used no rubric.")
        scaffold.write_rubric(load_version(store, found.rubric_version), Path(folder))

    def show(self, id: str) -> Evaluation:
        """Return one message in full, by the start of its id or the id that it had in its file."""
        return show(self._view(), self._judges, id)

    def show_conversation(self, id: str) -> Conversation:
        """Return one conversation in full, by its id or by that of any of its messages."""
        return show_conversation(self._view(), id)

    def is_conversation(self, id: str) -> bool:
        """Say whether an id stands for a conversation, and not for a message."""
        return names_a_conversation(self._connection.required_store(), id)

    def show_requests(self, id: str) -> list[SentRequest]:
        """Return what a language model would be sent to score one message. Nothing is sent."""
        view = self._view()
        return requests_for(view.store, view.rubric, id)

    def ids(self, select: Selection = EVERYTHING) -> Iterator[str]:
        """Yield the ids of the selected messages."""
        return selected_ids(self._connection.required_store(), select)

    def gap_ids(self, select: Selection = EVERYTHING) -> Iterator[str]:
        """Yield the ids of the selected empty replies and crashed trials, which `delete` takes too."""
        return (gap.id for gap in read_gaps(self._connection.required_store(), select))

    def delete(self, ids: Iterable[str]) -> int:
        """Remove messages for good, with their judgments and quotes. Returns how many there were.

        Where other messages have one as context, it leaves a marked gap, and the scores that saw it go stale.
        """
        store = self._connection.required_store()
        given, gaps = {ids} if isinstance(ids, str) else set(ids), set(self.gap_ids())
        messages = {resolve(store, id) for id in given - gaps}
        delete_gaps(store, given & gaps)
        return delete(store, self._context, messages)

    def redact(self, texts: str | Sequence[str] = (), *, dry_run: bool = False) -> Redaction:
        """Replace these texts, or with none all secrets, in all that is stored, for good. No id or score changes."""
        return redact(self._connection.required_store(), self._context, _names(texts), dry_run=dry_run)

    def export(
        self,
        target: str | Path | IO[bytes],
        *,
        format: ExportFormat | None = None,
        select: Selection = EVERYTHING,
        explanations: bool = False,
        labels: bool = False,
        long: bool = False,
        unit: Unit = "message",
        no_context: bool = False,
        force: bool = False,
    ) -> int:
        """Write messages and scores as CSV, JSON Lines or Parquet. Returns the number of messages, or of conversations.

        Only with `force` is a file replaced that is no export. For a tracing service this is `write_back`.
        """
        if is_service(target):
            return self.write_back(str(target), select=select).messages
        target = Path(target) if isinstance(target, str) else target
        order = ExportOrder(
            format=format_for(target, format),
            selection=select,
            explanations=explanations,
            labels=labels,
            long=long,
            unit=unit,
            no_context=no_context,
            force=force,
        )
        return export(self._connection.required_store(), target, order, self._on_progress)

    def scores(
        self, traits: str | Sequence[str] = (), *, unit: Unit = "message", select: Selection = EVERYTHING
    ) -> list[dict[str, Any]]:
        """Return a row for each message or conversation, with a column for each trait, as a data frame takes it."""
        return tidy_scores(self._connection.required_store(), _names(traits), unit, select)

    def write_back(self, service: str, *, select: Selection = EVERYTHING) -> WrittenBack:
        """Put the scores on their spans in a service, such as `phoenix://default`. Only what has changed is sent."""
        if not is_service(service):
            raise InputError(f'"{service}" is none of phoenix://PROJECT, langfuse:// and mlflow://EXPERIMENT.')
        store = self._connection.required_store()
        ids = selected_ids(store, select)
        return write_back(store, service, ids, self._context.settings.timeout, self._on_progress)

    def report(
        self, file: str | Path, *, select: Selection = EVERYTHING, embed: int = 500, force: bool = False
    ) -> Report:
        """Write one self-contained web page about the scores. It holds the texts of `embed` messages at most.

        Only with `force` is a file replaced that is no report.
        """
        return write_report(self._view(), self._judges, Path(file), select, embed, self._on_progress, force=force)

    def review(self, rater: str) -> Review:
        """Return what the web app reads and writes for one rater: lists, conversations, samples and labels."""
        return Review(self._connection, self._view(), self._judges, rater)

    @staticmethod
    def queries() -> list[Query]:
        """Return the ready-made queries, each with its purpose, parameters and Cypher."""
        return library()

    @staticmethod
    def find_query(query: str | Path | IO[bytes]) -> Query:
        """Return the query that a ready-made one's name, a `.cypher` file, some Cypher or standard input stands for."""
        return find_query(query)

    def query(
        self,
        query: str | Path,
        parameters: Mapping[str, object] | None = None,
        *,
        by: str | None = None,
        select: Selection = EVERYTHING,
        write: bool = False,
        timeout: float = 60,
    ) -> list[dict[str, Any]]:
        """Run a ready-made query by name, a `.cypher` file, or Cypher; read-only unless `write`.

        The rows are plain dicts, as `pandas.DataFrame` takes them. A ready-made query logs its caveats as warnings.
        `by` splits `means` and `trend` by `agent` or `meta.KEY`.
        """
        found = find_query(query)
        result = self.stream_query(found, parameters, by=by, select=select, write=write, timeout=timeout)
        rows = list(result.rows)
        for caveat in result.caveats() if found.name else ():
            log.warning("%s", caveat)
        return rows

    def stream_query(
        self,
        query: Query,
        parameters: Mapping[str, object] | None = None,
        *,
        by: str | None = None,
        select: Selection = EVERYTHING,
        write: bool = False,
        timeout: float = 60,
    ) -> QueryResult:
        """Run a query from `find_query` as `query` does, but hand over its rows as they come."""
        return answer(
            self._connection,
            self._rubric,
            query,
            parameters or {},
            select,
            write=write,
            timeout=timeout,
            by=by,
            bias_warnings=bias_warnings,
        )


def _several(sources: Source | Iterable[Source]) -> Iterable[Source]:
    return [sources] if isinstance(sources, str | Path | Mapping) else sources


def _names(traits: str | Sequence[str]) -> Sequence[str]:
    return [traits] if isinstance(traits, str) else traits
