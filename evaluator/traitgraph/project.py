"""The public face of the library: whatever the command line does, a `Project` does."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, Literal, Self, TypedDict, Unpack, overload

from traitgraph import scaffold
from traitgraph.database import Database
from traitgraph.editing.cases import CasesPlan, Tested, plan_cases, run_cases
from traitgraph.editing.comparison import Comparison
from traitgraph.editing.diff import diff
from traitgraph.editing.status import Status, status
from traitgraph.editing.trial import Trial, TrialPlan, plan_trial, run_trial
from traitgraph.editing.undo import Undone, undo
from traitgraph.errors import InputError
from traitgraph.judges.protocol import Judge
from traitgraph.progress import OnProgress, silent
from traitgraph.quality.audit import Audit, AuditPlan, plan_audit, run_audit
from traitgraph.quality.calibration.calibrating import Calibration, calibrate
from traitgraph.quality.calibration.labels import forget_rater
from traitgraph.quality.gate import Checked, check
from traitgraph.queries.answering import Rows, answer
from traitgraph.queries.export import ExportFormat, export
from traitgraph.queries.files import Query, find_query, library
from traitgraph.queries.show import Evaluation, show
from traitgraph.readers import ReadOptions
from traitgraph.replies.deep import Deep, DeepPlan, plan_deep, run_deep
from traitgraph.replies.survey import Survey
from traitgraph.report.write import Report, write_report
from traitgraph.rubric.lint import Finding, lint
from traitgraph.runs.apply import apply
from traitgraph.runs.ingest import Ingest, Source, plan_ingest
from traitgraph.runs.outcome import Outcome
from traitgraph.runs.plan import Plan
from traitgraph.runs.rescore import Rescore, plan_rescore
from traitgraph.selection import EVERYTHING, Selection, in_pages, pages, resolve
from traitgraph.settings import HOME, Environment
from traitgraph.store.catalog import load_version
from traitgraph.store.runs import Run, find_run, list_runs
from traitgraph.workspace import DEFAULT_RUBRIC, Workspace


class ReadArguments(TypedDict, total=False):
    """How files are read, where detection should not decide."""

    format: str | None
    mapping: Mapping[str, str]
    final_only: bool
    subagents: bool
    encoding: str | None
    date_order: Literal["dmy", "mdy"] | None


class Project:
    """A store, a rubric and a judge, found from `folder` as the command line finds them.

    `settings` are those of `traitgraph.toml`, which they override. `judge` is a name or a judge of your own, and
    `client` a ready-made Anthropic client. The rubric is read again at every call, so an edit counts at once.
    Nothing here asks before it spends money: look at a plan first, or set `max_cost`.
    """

    def __init__(
        self,
        folder: str | Path = ".",
        *,
        rubric: str | Path | None = None,
        judge: str | Judge | None = None,
        client: Any = None,
        on_progress: OnProgress = silent,
        **settings: object,
    ) -> None:
        named, own = (judge, None) if judge is None or isinstance(judge, str) else (None, judge)
        arguments = {"rubric": rubric and str(rubric), "judge": named, **settings}
        self._workspace = Workspace(Path(folder), arguments, on_progress, own_judge=own, client=client)

    @classmethod
    def _isolated(cls, folder: Path, *, judge: str, on_progress: OnProgress) -> Self:
        """With a private store in `folder`, whatever the environment or the folders above say."""
        project, environment = cls.__new__(cls), Environment(traitgraph_home=folder / HOME, neo4j_uri=None)
        arguments = {"judge": judge, "rubric": DEFAULT_RUBRIC, "tier": "standard"}
        project._workspace = Workspace(folder, arguments, on_progress, environment=environment)
        return project

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.close()

    @property
    def database(self) -> Database:
        return Database(self._workspace)

    def init(self) -> scaffold.Scaffold:
        """Write `traitgraph.toml` and an editable copy of the rubric, and use that copy from now on."""
        written = scaffold.init(self._workspace)
        self._workspace.settings.rubric = str(written.rubric)
        return written

    def plan_ingest(
        self,
        sources: Source | Iterable[Source],
        *,
        select: Selection = EVERYTHING,
        batch: bool = False,
        take_over: bool = False,
        **reading: Unpack[ReadArguments],
    ) -> Plan:
        """Read files, folders or dicts, and work out what storing and scoring them would take."""
        order = Ingest(
            sources=_several(sources),
            options=ReadOptions(**reading),
            selection=select,
            batch=batch,
            take_over=take_over,
        )
        return plan_ingest(self._workspace, order)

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
    ) -> Plan:
        """Work out what refreshing stale and missing scores would take. `traits` names traits or dimensions."""
        names = [traits] if isinstance(traits, str) else traits
        order = Rescore(
            traits=names, selection=select, force=force, full=full, accept=accept, batch=batch, take_over=take_over
        )
        return plan_rescore(self._workspace, order)

    @overload
    def apply(self, plan: Plan, *, wait: bool = False) -> Outcome: ...
    @overload
    def apply(self, plan: TrialPlan) -> Trial: ...
    @overload
    def apply(self, plan: CasesPlan) -> Tested: ...
    @overload
    def apply(self, plan: DeepPlan) -> Survey: ...
    @overload
    def apply(self, plan: AuditPlan) -> Audit: ...
    def apply(self, plan: Plan | TrialPlan | CasesPlan | DeepPlan | AuditPlan, *, wait: bool = False) -> object:
        """Carry out any plan. With `wait`, a batch run returns only when its batches have been collected."""
        match plan:
            case TrialPlan():
                return run_trial(self._workspace, plan)
            case CasesPlan():
                return run_cases(self._workspace, plan)
            case DeepPlan():
                return run_deep(self._workspace, plan)
            case AuditPlan():
                return run_audit(self._workspace, plan)
        return apply(self._workspace, plan, wait=wait)

    def ingest(self, sources: Source | Iterable[Source], **options: Any) -> Outcome:
        """`plan_ingest`, applied."""
        return self.apply(self.plan_ingest(sources, **options))

    def rescore(self, traits: str | Sequence[str] = (), **options: Any) -> Outcome:
        """`plan_rescore`, applied."""
        return self.apply(self.plan_rescore(traits, **options))

    def plan_trial(
        self, *, sample: int = 50, seed: int = 0, against: str | Path | None = None, select: Selection = EVERYTHING
    ) -> TrialPlan:
        """Work out what trying the rubric on a sample would take. `against` names the control's wording."""
        old = None if against is None else str(against)
        return plan_trial(self._workspace, size=sample, seed=seed, against=old, selection=select)

    def trial(self, **options: Any) -> Trial:
        """`plan_trial`, applied: judge the sample and its control, and promote nothing."""
        return self.apply(self.plan_trial(**options))

    def lint(self, rubric: str | Path | None = None) -> list[Finding]:
        return lint(self._workspace.rubric_without_store(None if rubric is None else str(rubric)).rubric)

    def plan_test(self, cases: Sequence[str] = ()) -> CasesPlan:
        """Work out what running the rubric's own cases, or those named, would take."""
        return plan_cases(self._workspace, [cases] if isinstance(cases, str) else cases)

    def test(self, cases: Sequence[str] = ()) -> Tested:
        """`plan_test`, applied."""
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
        order = Deep(
            text=text,
            sources=list(_several(sources)),
            prompt=prompt,
            evidence=evidence,
            last_only=last_only,
            save=save,
            options=ReadOptions(**reading),
            selection=select,
        )
        return plan_deep(self._workspace, order)

    def deep(self, text: str | None = None, **options: Any) -> Survey:
        """`plan_deep`, applied. The report on a single reply is the result's `last`."""
        return self.apply(self.plan_deep(text, **options))

    def plan_audit(
        self, *, repeat: int = 0, router: int = 0, seed: int = 0, select: Selection = EVERYTHING
    ) -> AuditPlan:
        """Work out what an audit would take. Only `repeat` and `router`, both numbers of messages, cost anything."""
        return plan_audit(self._workspace, select, repeat=repeat, router=router, seed=seed)

    def audit(self, **options: Any) -> Audit:
        """`plan_audit`, applied: look for the usual faults of a judge in its scores. No score changes."""
        return self.apply(self.plan_audit(**options))

    def calibrate(
        self,
        labels: str | Path | Iterable[str | Path] = (),
        *,
        mapping: Mapping[str, str] | None = None,
        encoding: str | None = None,
        worst: int = 5,
        select: Selection = EVERYTHING,
    ) -> Calibration:
        """Keep the labels in these files, one for each rater, and compare the judge with them, or with all stored."""
        paths = [Path(each).expanduser() for each in ([labels] if isinstance(labels, str | Path) else labels)]
        return calibrate(self._workspace, paths, select, mapping=mapping or {}, encoding=encoding, worst=worst)

    def forget_rater(self, rater: str) -> None:
        """Remove a rater's labels from the store."""
        forget_rater(self._workspace.required_store(), rater)

    def check(self, *, select: Selection = EVERYTHING, **thresholds: object) -> Checked:
        """Test the scores against the `[check]` table of `traitgraph.toml`, and `thresholds` with the same keys."""
        return check(self._workspace, select, thresholds)

    def status(self, *, select: Selection = EVERYTHING) -> Status:
        return status(self._workspace, select)

    def runs(self) -> list[Run]:
        """Newest first."""
        return list_runs(self._workspace.existing_store())

    def diff(self, run: str | None = None) -> Comparison:
        """What a run did to the scores (default: the latest that changed any and is not undone)."""
        return diff(self._workspace, run)

    def undo(self, run: str | None = None) -> Undone:
        """Put back the scores that a run replaced (default: the latest run that changed any and is not undone)."""
        return undo(self._workspace, run)

    def write_rubric(self, run: str, folder: str | Path) -> None:
        """Write out the wording that a run used, into a new folder."""
        store = self._workspace.required_store()
        found = find_run(list_runs(store), run)
        if found.rubric_version is None:
            raise InputError(f"run {found.id} ({found.command}) used no rubric.")
        scaffold.write_rubric(load_version(store, found.rubric_version), Path(folder))

    def show(self, id: str) -> Evaluation:
        return show(self._workspace, id)

    def ids(self, select: Selection = EVERYTHING) -> Iterator[str]:
        """The ids of the selected messages."""
        return (id for page in pages(self._workspace.required_store(), select) for id in page)

    def delete(self, ids: Iterable[str]) -> int:
        """Remove messages for good, with their judgments and quotes. Returns how many there were."""
        store = self._workspace.required_store()
        whole = sorted({resolve(store, id) for id in ([ids] if isinstance(ids, str) else ids)})
        return sum(store.write("evaluations/delete", ids=page)[0]["deleted"] for page in in_pages(whole))

    def export(
        self, target: str | Path | IO[bytes], *, format: ExportFormat | None = None, select: Selection = EVERYTHING
    ) -> int:
        """Write messages and scores as CSV or JSON Lines. Returns the number of messages."""
        return export(self._workspace, Path(target) if isinstance(target, str) else target, format, select)

    def report(self, file: str | Path, *, select: Selection = EVERYTHING, embed: int = 500) -> Report:
        """Write one self-contained web page about the scores. It holds the texts of `embed` messages at most."""
        return write_report(self._workspace, Path(file), select, embed)

    def queries(self) -> list[Query]:
        """The ready-made queries, each with its purpose, parameters and Cypher."""
        return library()

    def query(
        self,
        query: str | Path,
        parameters: Mapping[str, object] | None = None,
        *,
        select: Selection = EVERYTHING,
        write: bool = False,
        timeout: float = 60,
    ) -> list[dict[str, Any]]:
        """Run a ready-made query by name, a `.cypher` file, or Cypher; read-only unless `write`.

        The rows are plain dicts, as `pandas.DataFrame` takes them. A ready-made query logs its caveats as warnings.
        """
        found = find_query(query)
        return self._answer(found, parameters or {}, select, write=write, timeout=timeout).all(warn=bool(found.name))

    def _answer(
        self, query: Query, parameters: Mapping[str, object], select: Selection, *, write: bool, timeout: float
    ) -> Rows:
        return answer(self._workspace, query, parameters, select, write=write, timeout=timeout)


def _several(sources: Source | Iterable[Source]) -> Iterable[Source]:
    return [sources] if isinstance(sources, str | Path | Mapping) else sources
