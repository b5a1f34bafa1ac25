"""Judge replies for `deep`: in passing, or as an ingest whose scores are then read back.

In passing nothing is stored, so a second run pays again. A store is then opened only to learn its judge.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from traitgraph.context import Context
from traitgraph.errors import InputError
from traitgraph.intake.counts import Intake, filtered
from traitgraph.intake.staging import StagedMessages
from traitgraph.judges.code import CodeJudge
from traitgraph.message import Message
from traitgraph.progress import OnProgress
from traitgraph.readers import FileRead, ReadItem, ReadOptions, read
from traitgraph.readers.chats.claude_code import latest_transcript
from traitgraph.readers.values import storable
from traitgraph.readers.values.ids import global_id
from traitgraph.readers.values.reading import Reading
from traitgraph.rubric.fingerprint import CODE_CHECKS
from traitgraph.rubric.model import Rubric
from traitgraph.runs.ingest import Source, plan_ingest, stage
from traitgraph.runs.plan import Plan
from traitgraph.scoring.answers import read_answers
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.forecast import Forecast, Forecaster, Job
from traitgraph.scoring.outcome import Interrupted
from traitgraph.scoring.session import RunSession
from traitgraph.scoring.spec import RunSpec
from traitgraph.selection import Selection
from traitgraph.store.catalog import read_catalog
from traitgraph.store.evaluations import StoredEvaluation, read_evaluations
from traitgraph.trying.survey import Survey, Surveyor
from traitgraph.workspace.rubrics import RubricChoice
from traitgraph.workspace.view import StoreView

RUBRIC = "ergonomics"


@dataclass(frozen=True, kw_only=True)
class DeepOrder:
    """Which replies the user wants checked: a text, or else those in the sources."""

    text: str | None
    sources: Sequence[Source]
    prompt: str | None
    evidence: str | None
    last_only: bool
    options: ReadOptions
    selection: Selection


@dataclass(kw_only=True)
class DeepPlan(Forecast[Survey]):
    """What checking some replies would take."""

    intake: Intake


@dataclass(frozen=True, kw_only=True)
class _DeepJob(Job[Survey]):
    spec: RunSpec
    staged: StagedMessages
    ingest: Plan | None = None
    """Where the replies are to be saved."""

    def do(self, plan: DeepPlan, context: RunContext) -> Survey:
        surveyor = Surveyor(self.spec.rubric, self.spec.judge, context.settings.filler_phrases)
        if self.ingest:
            try:
                outcome = self.ingest.carry_out(context)
            except Interrupted as interrupted:
                outcome = interrupted.outcome
            store = context.connection.store()
            for page in self.staged.pages():
                messages = {each.message.id: each.message for each in page}
                for evaluation, judgments in read_answers(store, self.spec, read_evaluations(store, messages)):
                    surveyor.add(messages[evaluation.message.id], judgments)
            return surveyor.survey(outcome)
        with suppress(Interrupted), RunSession(plan, self, None, context) as session:
            for staged, answers in zip(self.staged, session.answers(self.spec, _unstored(self.staged)), strict=True):
                if answers.judgments or not session.outcome.stopped:
                    surveyor.add(staged.message, answers.judgments)
        return surveyor.survey(session.outcome)


def rubric_for_deep(choice: RubricChoice) -> RubricChoice:
    """Return the project's rubric if it is a copy of ergonomics or was named for this command, else ergonomics."""
    if choice.explicit or ((found := choice.from_file()) and found.rubric.name == RUBRIC):
        return choice
    return RubricChoice(RUBRIC)


def read_replies(order: DeepOrder, on_progress: OnProgress, saving_to: StoreView | None) -> StagedMessages:
    """Read the replies that are to be judged. That there is none is an error."""
    items = _replies(order)
    staged = stage(saving_to, items, on_progress) if saving_to else StagedMessages(items, on_progress)
    if not staged.count:
        where = ", ".join(file.source for file in staged.intake.files[:3])
        raise InputError(f"there is no reply in {where or 'the input'}.")
    return staged


def plan_saving(view: StoreView, context: RunContext, staged: StagedMessages, *, keep_secrets: bool) -> DeepPlan:
    """Plan ingesting the replies, so that their scores are kept and earlier ones reused."""
    ingest = plan_ingest(view, context, staged, keep_secrets=keep_secrets, also_stale=True)
    job = _DeepJob(
        command="deep",
        spec=RunSpec(run="", rubric=view.rubric, judge=ingest.judge or CODE_CHECKS),
        staged=staged,
        ingest=ingest,
    )
    same: dict[str, Any] = {each.name: getattr(ingest, each.name) for each in fields(Forecast)}
    same["_job"] = job
    return DeepPlan(**same, intake=staged.intake)


def plan_in_passing(rubric: Rubric, context: RunContext, staged: StagedMessages) -> DeepPlan:
    """Plan judging the replies without storing them. A project's store still says which judge it keeps, and where."""
    calls_nobody = context.judges.names_the_screen or context.judges.is_turned_off
    catalog = read_catalog(None if calls_nobody else context.connection.existing_store())
    judge = context.judges.today(catalog)
    spec = RunSpec.asking("", judge or CodeJudge(allow_code=context.allow_code), rubric, "case", context.settings.tier)
    job = _DeepJob(command="deep", spec=spec, staged=staged)
    plan = DeepPlan(judge=judge.identity if judge else None, intake=staged.intake, _job=job)
    if judge is None and rubric.judged_traits and not context.judges.is_turned_off:
        plan.unjudged, plan.no_judge = staged.count, context.judges.why_none(catalog)
    Forecaster(plan, job, None, context).score(spec, _unstored(staged))
    plan.obstacle = plan.obstacle or context.judges.unasked_move(spec.judge, catalog)
    return plan


def _unstored(staged: StagedMessages) -> Iterator[StoredEvaluation]:
    return (StoredEvaluation.unstored(each.message, followed=each.followed) for each in staged)


def _replies(order: DeepOrder) -> Iterable[ReadItem]:
    prompt, evidence = (text and storable.well_formed(text) for text in (order.prompt, order.evidence))
    if order.text is not None:
        content = storable.well_formed(order.text).strip()
        return _typed(Message(id="", content=content, context=Context()), prompt, evidence, order) if content else []
    items = filtered(read(order.sources, order.options), order.selection)
    if not order.last_only:
        return items
    last: deque[Message] = deque(maxlen=1)
    files: list[ReadItem] = []
    for item in items:
        # A transcript that is being written may end in half a line, which is no fault of its last reply.
        if isinstance(item, Message):
            last.append(item)
        elif isinstance(item, FileRead):
            files.append(item)
    return [*files, *(_typed(last[0], prompt, evidence, order) if last and (prompt or evidence) else last)]


def _typed(message: Message, prompt: str | None, evidence: str | None, order: DeepOrder) -> list[ReadItem]:
    """Return the message with the prompt and evidence that were typed, and the count of any secrets in them.

    It gets a new id: in another context it is another message.
    """
    message = replace(message, prompt=prompt or message.prompt, evidence=evidence or message.evidence)
    reading = Reading("the text given", order.options, "text")
    message = reading.redactor.message(replace(message, id=global_id("deep", message.id, message.text_hash)))
    return [message, *([reading.finished(1)] if reading.redactor.count else [])]


def latest_transcript_of(project: Path, claude_folder: Path) -> Path:
    """Return the latest Claude Code transcript of a project's folder. That there is none is an error."""
    if found := latest_transcript(project, claude_folder):
        return found
    raise InputError(f"{claude_folder} holds no Claude Code transcript for {project}. Give a text or a file.")
