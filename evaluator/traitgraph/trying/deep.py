"""Judge replies for `deep`: in passing, or as an ingest whose scores are then read back."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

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
from traitgraph.rubric.fingerprint import CODE_CHECKS, Fingerprint, JudgeIdentity, fingerprints
from traitgraph.rubric.material import VisibleParts
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.precedence import unmet_requirement
from traitgraph.runs.apply import apply
from traitgraph.runs.ingest import Source, plan_ingest, stage
from traitgraph.runs.plan import Plan
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.direct_calls import DirectCalls
from traitgraph.scoring.forecast import Forecast, refuse_obstacle
from traitgraph.scoring.outcome import Interrupted, Outcome
from traitgraph.scoring.passes import JudgingPass, forecast_unstored, unstored_pass
from traitgraph.selection import Selection
from traitgraph.store.catalog import Catalog
from traitgraph.store.evaluations import StoredEvaluation, evaluations_by_id
from traitgraph.store.judgments import Judgment, read_judgments
from traitgraph.trying.survey import Survey, Surveyor
from traitgraph.workspace.connection import StoreConnection
from traitgraph.workspace.rubrics import RubricChoice
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store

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
class DeepPlan(Forecast):
    """What checking some replies would take."""

    intake: Intake
    _rubric: Rubric = field(repr=False)
    _staged: StagedMessages = field(repr=False)
    _how: JudgingPass | Plan = field(repr=False)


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
    same = {each.name: getattr(ingest, each.name) for each in fields(Forecast)}
    return DeepPlan(**same, intake=staged.intake, _rubric=view.rubric, _staged=staged, _how=ingest)


def plan_in_passing(rubric: Rubric, context: RunContext, staged: StagedMessages) -> DeepPlan:
    """Plan judging the replies with no store."""
    judge = context.judges.today(Catalog())
    judging = unstored_pass(context, judge or CodeJudge(allow_code=context.allow_code), rubric)
    plan = DeepPlan(intake=staged.intake, _rubric=rubric, _staged=staged, _how=judging)
    if judge is None and rubric.judged_traits and not context.judges.is_turned_off:
        plan.unjudged, plan.no_judge = staged.count, context.judges.why_none(Catalog())
    forecast_unstored(
        context, plan, judging, (StoredEvaluation.unstored(each.message, followed=each.followed) for each in staged)
    )
    plan.judge = judge.identity if judge else None
    return plan


def run_deep(connection: StoreConnection, context: RunContext, plan: DeepPlan) -> Survey:
    """Judge the replies, and set the judge's reading beside the phrase list's."""
    refuse_obstacle(plan)
    judge = plan.judge or CODE_CHECKS
    surveyor = Surveyor(plan._rubric, judge, context.settings.filler_phrases)
    if isinstance(plan._how, Plan):
        try:
            outcome = apply(connection, context, plan._how)
        except Interrupted as interrupted:
            outcome = interrupted.outcome
        for message, judgments in _stored(connection.store(), plan._staged, plan._rubric, judge):
            surveyor.add(message, judgments)
        return surveyor.survey(outcome)

    outcome, judging = Outcome(judge=plan.judge, traits=plan.traits, messages=plan.messages), plan._how
    waiting: dict[str, Message] = {}

    def evaluations() -> Iterator[StoredEvaluation]:
        for each in plan._staged:
            waiting[each.message.id] = each.message
            yield StoredEvaluation.unstored(each.message, followed=each.followed)

    def take(id: str, judgments: Mapping[str, Judgment]) -> None:
        surveyor.add(waiting.pop(id), judgments)

    DirectCalls(context, outcome).in_passing(
        judging.judge, judging.spec.router, judging.works(None, evaluations()), take
    )
    return surveyor.survey(outcome)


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


def _stored(
    store: Store, staged: StagedMessages, rubric: Rubric, judge: JudgeIdentity
) -> Iterator[tuple[Message, dict[str, Judgment]]]:
    """Yield each reply with, by trait, the stored judgment that is to be shown."""
    today = fingerprints(rubric, judge)
    for page in ([each.message for each in some] for some in staged.pages()):
        evaluations = evaluations_by_id(store, (each.id for each in page))
        ids = {id: _judgment_ids(evaluation, today) for id, evaluation in evaluations.items()}
        judgments = read_judgments(store, ((id, each) for id, by_trait in ids.items() for each in by_trait.values()))
        for message in page:
            yield message, {trait: judgments[id] for trait, id in ids.get(message.id, {}).items()}


def _judgment_ids(evaluation: StoredEvaluation, today: Mapping[str, Fingerprint]) -> dict[str, str]:
    """Return, by trait, the judgment behind its score, else the latest that failed to give one."""
    found, present = {}, evaluation.judgments_on(VisibleParts())
    for trait, wanted in today.items():
        stored = evaluation.scores.fingerprint(trait)
        # The screen leaves a real judge's score alone, so that one is shown, if it is of this text.
        left_alone = unmet_requirement(stored, wanted) and not stored.is_outdated
        current = evaluation.history.standing(trait) if left_alone or stored.state(wanted) != "stale" else None
        failed = (each.id for each in present if trait in each.wanted and trait not in each.scored)
        if id := current.judgment if current else next(failed, None):
            found[trait] = id
    return found
