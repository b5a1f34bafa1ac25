"""Plan an ingest, and store its messages with the scores that came with them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from traitgraph.catalog import Catalog, Sourced
from traitgraph.judges.routing import Router
from traitgraph.message import Message
from traitgraph.readers import ReadOptions, read
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import MISSING, OFFLINE, JudgeIdentity
from traitgraph.rubric.loading import BUILTIN
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.runs.census import take_census
from traitgraph.runs.changes import Change, Pick, given_scores, new_judgment
from traitgraph.runs.decide import Goal, Work, decide_all
from traitgraph.runs.history import Entry, anonymous, read_entries
from traitgraph.runs.intake import Intake, Staged, narrowed
from traitgraph.runs.log import list_runs, new_run_id
from traitgraph.runs.pipeline import Pipeline
from traitgraph.runs.plan import Job, Plan, estimator_for, forecast, obstacle, request_key, unfinished
from traitgraph.runs.promote import Editor, commit, edit
from traitgraph.runs.refresh import needs_refresh, signal_properties
from traitgraph.selection import Selection
from traitgraph.signals.measure import SignalReader
from traitgraph.workspace import Workspace
from traitgraph_graph.store import Store

Source = str | Path | Mapping[str, object]


@dataclass(frozen=True, kw_only=True)
class Ingest:
    sources: Iterable[Source]
    options: ReadOptions
    selection: Selection
    batch: bool = False
    take_over: bool = False


def plan_ingest(workspace: Workspace, order: Ingest) -> Plan:
    store, catalog, sourced = workspace.open()
    scales = {name: trait.scale for name, trait in _importable(workspace, catalog, sourced).items()}
    items = read(order.sources, replace(order.options, scales=scales))
    staged = Staged(narrowed(items, order.selection), workspace.on_progress)
    return plan_staged(workspace, store, catalog, sourced, staged, batch=order.batch, take_over=order.take_over)


def plan_staged(
    workspace: Workspace,
    store: Store | None,
    catalog: Catalog,
    sourced: Sourced,
    staged: Staged,
    *,
    batch: bool = False,
    take_over: bool = False,
    also_stale: bool = False,
) -> Plan:
    rubric, judge = sourced.rubric, workspace.judge(catalog)
    if not take_over:
        catalog.refuse_conflicts(rubric)
    importable = _importable(workspace, catalog, sourced)
    job = Job(
        command="ingest",
        run=new_run_id(),
        sourced=sourced,
        judge=judge,
        goal=None,
        work=lambda _: iter(()),
        take_over=take_over,
        staged=staged,
    )
    plan = Plan(rubric=rubric.name, judge=judge.identity if judge else None, intake=replace(staged.intake), _job=job)
    plan.obstacle = obstacle(workspace, judge, rubric, batch=batch)
    plan.refreshes = needs_refresh(workspace, catalog, sourced)
    entries = _as_they_will_be(store, staged, importable, plan.intake or Intake(), workspace)
    if judge is None:
        for _ in entries:
            pass
        return plan

    plan.abstained = tuple(name for name, trait in rubric.traits.items() if not judge.identity.covers(trait))
    router = Router(rubric, judge.identity, workspace.settings.tier)
    stale = _stale(store, rubric, judge.identity) if also_stale else {}
    takes = {name: frozenset([MISSING, *stale.get(name, ())]) for name in rubric.traits if name not in plan.abstained}
    goal = Goal(run=job.run, rubric=rubric, judge=judge.identity, router=router, takes=takes, batch=batch)
    request = request_key(goal.prompt_hash, staged.key, router.choice)
    if earlier := unfinished(list_runs(store), request, force=False):
        plan.resumes, goal = earlier.id, replace(goal, run=earlier.id)

    def work(store: Store) -> Iterator[Work]:
        return decide_all(read_entries(store, ([each.id for each in page] for page in staged.pages())), goal)

    plan._job = replace(job, run=goal.run, goal=goal, work=work, request=request)
    forecast(plan, decide_all(entries, goal), goal, estimator_for(store, judge))
    return plan


def rubrics_for_import(workspace: Workspace, catalog: Catalog, chosen: Sourced) -> list[Sourced]:
    """The rubrics whose scores a file may bring: the chosen one, the store's, and built-ins that clash with none."""
    found = [
        chosen,
        *(Sourced(each.rubric, each.origin) for each in catalog.rubrics.values() if each.name != chosen.rubric.name),
    ]
    catalog = catalog.adopting(chosen)
    unused = (workspace.rubric_named(name, catalog) for name in BUILTIN if name not in catalog.rubrics)
    return [each for each in (*found, *unused) if not catalog.conflicts(each.rubric)]


def _importable(workspace: Workspace, catalog: Catalog, chosen: Sourced) -> dict[str, Trait]:
    rubrics = reversed(rubrics_for_import(workspace, catalog, chosen))
    return {name: trait for each in rubrics for name, trait in each.rubric.traits.items()}


def _stale(store: Store | None, rubric: Rubric, judge: JudgeIdentity) -> dict[str, set[str]]:
    """By trait, the stale fingerprints in the store that this judge may replace."""
    census, today = take_census(store, rubric.traits), fingerprint.fingerprints(rubric, judge)
    return {
        name: {
            stored
            for stored in census.of(name)
            if fingerprint.state(stored, today[name]) == "stale"
            and (judge.kind != OFFLINE or fingerprint.kind_of(stored) == OFFLINE)
        }
        for name in rubric.traits
    }


def _as_they_will_be(
    store: Store | None, staged: Staged, importable: Mapping[str, Trait], intake: Intake, workspace: Workspace
) -> Iterator[Entry]:
    """The input's entries as they will stand once stored. Counts what storing them will do, on the way."""
    done = 0
    for page in staged.pages():
        known = _known(store, page)
        for message in page:
            entry = known.get(message.id) or Entry(message=anonymous(message))
            intake.new += message.id not in known
            if _has_grown(message, entry):
                intake.updated += 1
                entry = Entry(message=anonymous(message), properties=entry.properties)
            imports = _imports(message, entry, importable)
            intake.imported += len(imports)
            yield replace(entry, properties={**entry.properties, **{f"fp_{t}": fp for t, fp in imports.items()}})
        done += len(page)
        workspace.on_progress("Planning", done, staged.count)
    intake.known = intake.read - intake.new


def store_messages(workspace: Workspace, store: Store, catalog: Catalog, staged: Staged, run: str) -> Intake:
    intake, derivations = replace(staged.intake), catalog.derivations()
    importable = {
        name: trait
        for each in catalog.rubrics.values()
        for name, trait in each.rubric.traits.items()
        if catalog.trait_holders.get(name) == each.name
    }
    reader, done = SignalReader(workspace.settings.filler_phrases), 0

    def write(page: Sequence[Message], known: Mapping[str, Entry], rows: list[dict[str, object]]) -> Intake:
        counts = Intake(read=len(page), new=store.write("evaluations/add", rows=rows)[0]["new"])
        if grown := [each for each in page if each.id in known and _has_grown(each, known[each.id])]:
            counts.updated = len(grown)
            edit(store, (each.id for each in grown), partial(_grow, grown, reader), derivations, None)
            known = _known(store, page)
        imports = (
            _import(each, known.get(each.id) or Entry(message=each), importable, run) for each in page if each.scores
        )
        if changes := list(filter(None, imports)):
            counts.imported = commit(store, changes, derivations).promoted
        return counts

    def count(page: Intake) -> None:
        nonlocal done
        done += page.read
        intake.new += page.new
        intake.updated += page.updated
        intake.imported += page.imported
        workspace.on_progress("Storing", done, staged.count)

    # One at a time: two pages would lock their agents in different orders.
    writes = Pipeline(1, count)
    for page in staged.pages():
        known = _known(store, page)
        # Sorted, so that two processes that ingest one file lock its nodes in the same order.
        rows = [_row(each, None if each.id in known else reader) for each in sorted(page, key=lambda each: each.id)]
        writes.submit(partial(write, page, known, rows))
    writes.finish()
    for links in staged.links():
        store.write("evaluations/link", links=links)
    intake.known = intake.read - intake.new
    return intake


def _known(store: Store | None, page: Sequence[Message]) -> dict[str, Entry]:
    entries = read_entries(store, [[message.id for message in page]]) if store else ()
    return {entry.message.id: entry for entry in entries}


def _has_grown(message: Message, entry: Entry) -> bool:
    return len(message.content) > len(entry.message.content)


def _text(message: Message, reader: SignalReader) -> dict[str, object]:
    text = {"content": message.content, "prompt": message.prompt, "evidence": message.evidence}
    return {**text, "text_hash": message.text_hash, **signal_properties(reader, message.content)}


def _row(message: Message, reader: SignalReader | None) -> dict[str, object]:
    """With no reader, the message is known and its text is not sent again."""
    origin = {"source": message.source, "source_id": message.source_id, "conversation": message.conversation}
    return {
        "id": message.id,
        "agent": message.agent,
        "created_at": message.created_at and message.created_at.isoformat(),
        "properties": origin | _text(message, reader) if reader else None,
        "meta": {f"meta_{name}": value for name, value in message.meta.items()},
    }


def _grow(messages: Sequence[Message], reader: SignalReader, editor: Editor) -> None:
    for message in messages:
        if (node := editor.nodes.get(message.id)) and node.properties["text_hash"] != message.text_hash:
            stale = {
                key: fingerprint.outdated(value) for key, value in node.properties.items() if key.startswith("fp_")
            }
            node.overwrite({**_text(message, reader), **stale})


def _imports(message: Message, entry: Entry, importable: Mapping[str, Trait]) -> dict[str, str]:
    """A file's score fills a gap, corrects an earlier import or replaces the screen's. It never replaces a judge's."""
    taken = {}
    for name, score in message.scores.items():
        stored, screen = entry.fingerprint(name), name in message.screened
        corrects = fingerprint.kind_of(stored) == fingerprint.IMPORTED and entry.score(name) != score
        if (
            stored == MISSING
            or (not screen and (corrects or fingerprint.is_screen(stored)))
            or (corrects and fingerprint.is_screen(stored))
        ):
            taken[name] = fingerprint.imported(importable[name], screen=screen)
    return taken if len(message.content) >= len(entry.message.content) else {}


def _import(message: Message, entry: Entry, importable: Mapping[str, Trait], run: str) -> Change | None:
    taken = _imports(message, entry, importable)
    if not taken:
        return None
    text_hash = entry.message.text_hash
    judgment = new_judgment(run, "import", fingerprint.IMPORTED, text_hash, taken)
    judgment |= given_scores({name: float(message.scores[name]) for name in taken}) | {"source": message.source}
    picks = {
        name: Pick(judgment=judgment["id"], fingerprint=each, expected_run=entry.run(name))
        for name, each in taken.items()
    }
    return Change(evaluation=message.id, run=run, text_hash=text_hash, judgment=judgment, picks=picks)
