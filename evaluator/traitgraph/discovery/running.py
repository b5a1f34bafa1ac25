"""Plans a discovery and carries it out: reads a sample of conversations, and groups the notes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil

from traitgraph.discovery.grouping import (
    FEWEST_CONVERSATIONS,
    NOTES_A_CALL,
    describe,
    modes_in,
    next_notes,
    request_to_group,
)
from traitgraph.discovery.reading import instructions_to_read, request_to_read
from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.judges.capabilities import can_write
from traitgraph.judges.protocol import NO_RUBRIC, WritingRequest
from traitgraph.queries.modes import FailureMode, ranked_modes
from traitgraph.redactor import Redactor
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.forecast import Forecast, Forecaster, Job
from traitgraph.scoring.outcome import Outcome
from traitgraph.scoring.session import RunSession
from traitgraph.scoring.spec import RunSpec
from traitgraph.selection import Selection, draw
from traitgraph.store.judgments import Judgment
from traitgraph.store.locations import read_branch_ends
from traitgraph.store.notes import (
    Note,
    last_messages_by_conversation,
    read_about,
    read_modes,
    read_notes,
    record_grouping,
    remember_about,
)
from traitgraph.store.runs import new_run_id
from traitgraph.store.selecting import cypher_filter, in_pages
from traitgraph.store.writing.notes import peoples_notes, standing_readings, sync_notes
from traitgraph.store.writing.redacting import hidden_texts
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store

_LONGEST_ABOUT = 20_000
_LIKELY_NOTES = 2
"""For each conversation, in an estimate of the grouping."""
_LIKELY_NOTE = "word " * 40


@dataclass(frozen=True, kw_only=True)
class Discovery:
    """What goes wrong in the selected conversations, going by all of them that have been read."""

    conversations: int
    """Those that have been read, in this run or before."""
    unread: int
    notes: int
    peoples_notes: int
    """Those of the `notes` that people wrote."""
    dropped: int
    """The problems that gave no note, since their turn or their quote is not there."""
    unmatched: int
    """The notes that fit no mode."""
    ungrouped: int
    """The notes that have yet to be grouped, since the run ended early."""
    modes: Sequence[FailureMode]
    dismissed: Sequence[str]
    late_modes: Sequence[str]
    """Those that took the last quarter of the conversations to show. While there are any, reading more will pay."""
    outcome: Outcome


@dataclass(kw_only=True)
class DiscoveryPlan(Forecast[Discovery]):
    """What a discovery would take. Its `messages` are the conversations to read."""

    already_read: int = 0
    notes_to_group: int = 0
    """Those that are there already. The calls for grouping also allow for the notes to come."""


@dataclass(frozen=True, kw_only=True)
class _DiscoveryJob(Job[Discovery]):
    spec: RunSpec
    about: str
    seed: int
    last_messages: Mapping[str, str]
    """Of all the selected conversations, by their keys."""
    to_read: Sequence[str]

    @property
    def grouping(self) -> RunSpec:
        return replace(self.spec, purpose="grouping", batch=False)

    def pages_of_requests(self, store: Store) -> Iterator[list[WritingRequest]]:
        for ids in in_pages(self.to_read):
            yield [request_to_read(last, self.about) for last, _ in read_branch_ends(store, ids)]

    def do(self, plan: DiscoveryPlan, context: RunContext) -> Discovery:
        store = context.connection.required_store()
        with RunSession(plan, self, store, context) as session:
            remember_about(store, self.about)
            if plan.waiting and not self.spec.batch:
                # This collects the batches that have ended, and sends none.
                session.ask(replace(self.spec, batch=True), [])
            for requests in self.pages_of_requests(store):
                self._ask(session, self.spec, requests)
            dropped = sync_notes(store)
            outcome = session.outcome
            done, messages = outcome.done, outcome.messages
            # The first notes of a batch would set the modes for all the rest.
            while not (outcome.waiting or outcome.stopped) and self._group_some(session, store):
                pass
            outcome.done, outcome.messages = done, messages
        return _summarise(store, self.last_messages, dropped, self.seed, outcome)

    def _ask(self, session: RunSession, spec: RunSpec, requests: Sequence[WritingRequest]) -> list[Judgment | None]:
        """Return the answers, and count those that failed. A refusal counts only in the run that met it."""
        answers = session.ask(spec, requests)
        for each in filter(None, answers):
            if not each.assessment and (each.run == self.run or each.outcome == "failed"):
                session.outcome.failed += 1
                session.outcome.causes[each.cause or "the judge gave no answer"] += 1
        return answers

    def _group_some(self, session: RunSession, store: Store) -> bool:
        """Group the next promptful of notes, and say whether that was done."""
        if not (notes := next_notes(read_notes(store))):
            return False
        modes = read_modes(store)
        if not modes and len({note.conversation for note in notes}) < FEWEST_CONVERSATIONS:
            record_grouping(store, self.run, [note.id for note in notes], [])
            return False
        session.begin_task("Grouping", 1)
        (answer,) = self._ask(session, self.grouping, [request_to_group(describe(notes), modes, self.about)])
        if answer and answer.assessment:
            session.start(self.grouping)
            found = list(modes_in(store, answer.assessment, notes, modes))
            record_grouping(store, self.run, [note.id for note in notes], found)
        return bool(answer and answer.assessment)


def plan_discovery(
    view: StoreView, context: RunContext, selection: Selection, *, size: int, seed: int, about: str | None, batch: bool
) -> DiscoveryPlan:
    """Plan reading those of a seeded sample of conversations that have not been read, and grouping what is new."""
    if size < 1:
        raise InputError(f"a sample of {size} shows nothing. Give 1 or more.")
    if about and len(about) > _LONGEST_ABOUT:
        raise InputError(f"--about takes at most {_LONGEST_ABOUT:,} characters, and this has {len(about):,}.")
    store, judge = view.store, context.judges.today(view.catalog)
    if judge is None or not can_write(judge):
        why = "The offline screen only counts phrases." if judge else context.judges.why_none(view.catalog)
        raise InputError(f"discover needs a language model to read the conversations. {why}")
    last_messages = dict(last_messages_by_conversation(store, cypher_filter(store, selection)))
    if not last_messages:
        raise InputError("no message is selected, so there is nothing to read.")
    about = read_about(store) if about is None else Redactor(hidden_texts(store), all_secrets=True).text(about.strip())
    asked = digest(instructions_to_read(about))
    read = {each.last.id for each in standing_readings(store) if each.prompt_hash == asked}
    sample = [last_messages[key] for key in draw(last_messages, size, seed)]
    spec = replace(RunSpec.asking(new_run_id(), judge, NO_RUBRIC, "notes", "standard"), batch=batch)
    job = _DiscoveryJob(
        command="discover",
        run=spec.run,
        spec=spec,
        about=about,
        seed=seed,
        last_messages=last_messages,
        to_read=[id for id in sample if id not in read],
    )
    plan = DiscoveryPlan(
        judge=judge.identity, unit="conversation", already_read=len(read.intersection(sample)), _job=job
    )
    for requests in job.pages_of_requests(store):
        Forecaster(plan, job, store, context).ask(spec, requests)
    _foresee_grouping(plan, job, store, context)
    return plan


def _foresee_grouping(plan: DiscoveryPlan, job: _DiscoveryJob, store: Store, context: RunContext) -> None:
    stored = {note.id: note.grouped for note in read_notes(store)}
    plan.notes_to_group = sum(not stored.get(id) for id in {*stored, *(each["id"] for each in peoples_notes(store))})
    notes = plan.notes_to_group + _LIKELY_NOTES * (plan.messages + plan.reused + plan.waiting)
    calls, kept = ceil(notes / NOTES_A_CALL), (plan.messages, plan.in_batches, plan.batch_cost_usd)
    likely = (request_to_group([f"{call} {_LIKELY_NOTE}"] * (notes // calls), [], job.about) for call in range(calls))
    Forecaster(plan, job, store, context).ask(job.grouping, likely)
    plan.messages, plan.in_batches, plan.batch_cost_usd = kept


def _summarise(
    store: Store, last_messages: Mapping[str, str], dropped: Mapping[str, int], seed: int, outcome: Outcome
) -> Discovery:
    """Return what has been found in these conversations. `last_messages` has each one's last, by its key.

    `dropped` is what `sync_notes` returned, and so has every conversation that has been read.
    """
    in_order = draw((key for key, id in last_messages.items() if id in dropped), len(dropped), seed)
    notes, modes = [note for note in read_notes(store) if note.conversation in last_messages], read_modes(store)
    ranked = ranked_modes(notes, modes, outcome.run)
    late = _late_modes(notes, in_order)
    return Discovery(
        conversations=len(in_order),
        unread=len(last_messages) - len(in_order),
        notes=len(notes),
        peoples_notes=sum(bool(note.by) for note in notes),
        dropped=sum(dropped[last_messages[key]] for key in in_order),
        unmatched=sum(note.grouped and not note.has_mode for note in notes),
        ungrouped=sum(not note.grouped for note in notes),
        modes=ranked,
        dismissed=[mode.name for mode in modes if mode.dismissed],
        late_modes=[mode.name for mode in ranked if mode.name in late],
        outcome=outcome,
    )


def _late_modes(notes: Sequence[Note], in_order: Sequence[str]) -> set[str]:
    """Return the modes that the first three quarters of the conversations would not have made."""
    late = set(in_order[len(in_order) * 3 // 4 :])
    seen_in: defaultdict[str, set[str]] = defaultdict(set)
    for note in notes:
        for name in note.modes:
            seen_in[name].add(note.conversation)
    return {name for name, keys in seen_in.items() if keys & late and len(keys - late) < FEWEST_CONVERSATIONS}
