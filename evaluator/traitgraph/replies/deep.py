"""Judge replies for `deep`: in passing, or as an ingest whose scores are then read back."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from traitgraph.errors import InputError
from traitgraph.message import Message
from traitgraph.readers import FileRead, ReadOptions, read
from traitgraph.readers.chats.claude_code import latest_transcript
from traitgraph.readers.values import storable
from traitgraph.readers.values.ids import global_id
from traitgraph.replies.survey import Survey, Surveyor
from traitgraph.rubric.fingerprint import OFFLINE, fingerprints, kind_of, original, state
from traitgraph.rubric.model import Rubric
from traitgraph.runs.apply import apply
from traitgraph.runs.calls import Change
from traitgraph.runs.direct_calls import judge_unstored
from traitgraph.runs.ingest import Source, plan_staged
from traitgraph.runs.intake import Intake, Item, Staged, filtered
from traitgraph.runs.outcome import Interrupted, Outcome
from traitgraph.runs.passes import Pass, forecast_unstored, unstored_pass
from traitgraph.runs.plan import Forecast, Plan, refuse_obstacle
from traitgraph.runs.storing import known_entries
from traitgraph.selection import Selection
from traitgraph.store.catalog import Sourced
from traitgraph.store.evaluations import Entry, anonymous, read_judgments, standing
from traitgraph.workspace import Workspace

RUBRIC = "ergonomics"
_ABSTAINS = {"cause": "the offline screen has no phrases for this"}


@dataclass(frozen=True, kw_only=True)
class Deep:
    text: str | None
    sources: Sequence[Source]
    prompt: str | None
    evidence: str | None
    last_only: bool
    save: bool
    options: ReadOptions
    selection: Selection


@dataclass(kw_only=True)
class DeepPlan(Forecast):
    intake: Intake
    _rubric: Rubric = field(repr=False)
    _staged: Staged = field(repr=False)
    _how: Pass | Plan = field(repr=False)


def plan_deep(workspace: Workspace, order: Deep) -> DeepPlan:
    own = _own_rubric(workspace)
    staged = Staged(_replies(workspace, order), workspace.on_progress)
    if not staged.count:
        where = ", ".join(file.source for file in staged.intake.files[:3])
        raise InputError(f"there is no reply in {where or 'the input'}.")
    if order.save:
        store, catalog, sourced = workspace.open(own or RUBRIC)
        ingest = plan_staged(workspace, store, catalog, sourced, staged, also_stale=True)
        same = {each.name: getattr(ingest, each.name) for each in fields(Forecast)}
        return DeepPlan(**same, intake=staged.intake, _rubric=sourced.rubric, _staged=staged, _how=ingest)
    rubric = workspace.rubric_without_store(own or RUBRIC).rubric
    judging = unstored_pass(workspace, rubric)
    plan = DeepPlan(intake=staged.intake, _rubric=rubric, _staged=staged, _how=judging)
    forecast_unstored(workspace, plan, judging, (Entry(message=each) for page in staged.pages() for each in page))
    return plan


def run_deep(workspace: Workspace, plan: DeepPlan) -> Survey:
    refuse_obstacle(plan)
    surveyor = Surveyor(plan._rubric, workspace.settings.filler_phrases)
    assert plan.judge
    abstains = {name: _ABSTAINS for name, trait in plan._rubric.traits.items() if not plan.judge.covers(trait)}
    if isinstance(plan._how, Plan):
        try:
            outcome = apply(workspace, plan._how)
        except Interrupted as interrupted:
            outcome = interrupted.outcome
        for message, judgments in _stored(workspace, plan):
            surveyor.add(message, abstains | judgments)
        return surveyor.survey(outcome)

    outcome = Outcome(judge=plan.judge, traits=plan.traits, messages=plan.messages)
    waiting: dict[str, Message] = {}

    def entries() -> Iterator[Entry]:
        for message in (each for page in plan._staged.pages() for each in page):
            waiting[message.id] = message
            yield Entry(message=anonymous(message))

    def take(change: Change) -> None:
        surveyor.add(waiting.pop(change.evaluation), dict.fromkeys(plan.traits, change.judgment or {}) | abstains)

    judge_unstored(workspace, plan._how.judge, plan._how.goal.router, plan._how.tasks(entries()), outcome, take)
    return surveyor.survey(outcome)


def _own_rubric(workspace: Workspace) -> str | None:
    """The project's rubric counts only if it is a copy of ergonomics, or was named for this command."""
    found: Sourced | None = workspace.rubric_file()
    return workspace.settings.rubric if workspace.rubric_is_named or (found and found.rubric.name == RUBRIC) else None


def _replies(workspace: Workspace, order: Deep) -> Iterable[Item]:
    prompt, evidence = (text and storable.well_formed(text) for text in (order.prompt, order.evidence))
    if order.text is not None:
        content = storable.well_formed(order.text).strip()
        return [_in_context(Message(id="", content=content), prompt, evidence)] if content else []
    items = filtered(read(order.sources or [_latest(workspace)], order.options), order.selection)
    if not order.last_only:
        return items
    last: deque[Message] = deque(maxlen=1)
    files: list[Item] = []
    for item in items:
        # A transcript that is being written may end in half a line, which is no fault of its last reply.
        if isinstance(item, Message):
            last.append(item)
        elif isinstance(item, FileRead):
            files.append(item)
    return [*(_in_context(each, prompt, evidence) if prompt or evidence else each for each in last), *files]


def _in_context(message: Message, prompt: str | None, evidence: str | None) -> Message:
    """The same words with another prompt or other evidence are another message."""
    message = replace(message, prompt=prompt or message.prompt, evidence=evidence or message.evidence)
    return replace(message, id=global_id("deep", message.id, message.text_hash))


def _latest(workspace: Workspace) -> Path:
    folder = workspace.environment.claude_config_dir.expanduser()
    if found := latest_transcript(workspace.folder, folder):
        return found
    raise InputError(f"{folder} holds no Claude Code transcript for {workspace.folder}. Give a text or a file.")


def _stored(workspace: Workspace, plan: DeepPlan) -> Iterator[tuple[Message, dict[str, Mapping[str, Any]]]]:
    assert plan.judge
    store, today = workspace.store(), fingerprints(plan._rubric, plan.judge)
    for page in plan._staged.pages():
        entries = known_entries(store, page)
        ids = {id: _judgment_ids(entry, today) for id, entry in entries.items()}
        judgments = read_judgments(store, ((id, each) for id, by_trait in ids.items() for each in by_trait.values()))
        for message in page:
            yield message, {trait: judgments[id] for trait, id in ids.get(message.id, {}).items()}


def _judgment_ids(entry: Entry, today: Mapping[str, str]) -> dict[str, str]:
    """By trait, the judgment behind its score, else the latest that failed to give one."""
    found = {}
    for trait, wanted in today.items():
        stored = entry.fingerprint(trait)
        # The screen leaves a real judge's score alone, so that one is shown, if it is of this text.
        better = kind_of(wanted) == OFFLINE != kind_of(stored) and stored == original(stored)
        current = standing(entry.promotions(trait)) if better or state(stored, wanted) != "stale" else None
        failed = (past.id for past in entry.judgments if trait in past.wanted and trait not in past.scored)
        if id := current.judgment if current else next(failed, None):
            found[trait] = id
    return found
