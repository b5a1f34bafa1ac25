"""Fetch the answers of batches that have ended, and store them under the wording that they were asked with."""

import logging
from datetime import timedelta
from itertools import islice

from traitgraph.judges.checking import checked
from traitgraph.judges.claude.batches import CREATE_SECONDS, Batches, BatchTrouble
from traitgraph.judges.routing import Router
from traitgraph.runs.calls import change_for
from traitgraph.runs.outcome import count_call
from traitgraph.selection import PAGE
from traitgraph.store.batches import Batch, all_batches, open_batches, request_id, thawed
from traitgraph.store.catalog import load_version
from traitgraph.store.evaluations import read_entries
from traitgraph.store.recorder import Recorder
from traitgraph.store.runs import Run, finish_run, list_runs
from traitgraph.workspace import Workspace
from traitgraph_graph.store import Store

log = logging.getLogger("traitgraph")

# Until then another process may still be sending it.
_GRACE_SECONDS = CREATE_SECONDS + 60
_CLOCK_SKEW = timedelta(minutes=10)
_RESULTS_KEPT_SECONDS = 29 * 24 * 3600


def collect(workspace: Workspace, store: Store, recorder: Recorder, *, own_run: str, needs_all: bool = False) -> bool:
    """Whether any batch was closed. Spends nothing."""
    closed: set[str] = set()
    runs = {run.id: run for run in list_runs(store)}
    for batch in open_batches(store):
        run = runs[batch.run]
        assert run.identity
        api = Batches(workspace.claude(run.identity))
        try:
            if _settle(store, api, batch, run, recorder):
                closed.add(run.id)
        except BatchTrouble as trouble:
            if needs_all or run.id == own_run:
                raise
            # It may be a teammate's, from another workspace. Its messages stay spoken for.
            log.warning("Run %s keeps waiting: %s", run.id, trouble)
    for run in list_runs(store) if closed - {own_run} else ():
        if run.id in closed - {own_run} and not run.batches:
            finish_run(store, run.id, "stopped" if run.force else "finished")
    return bool(closed)


def _settle(store: Store, api: Batches, batch: Batch, run: Run, recorder: Recorder) -> bool:
    id = batch.id
    if id is None:
        id, undecided = _look_for(store, api, batch)
        if id is None:
            if undecided or batch.age < _GRACE_SECONDS:
                log.warning("It is not known yet whether a batch of %d reached the API, so it waits.", batch.size)
                return False
            store.write("batches/withdraw", nonce=batch.nonce)
            return True
        store.write("batches/sent", nonce=batch.nonce, id=id)
    try:
        if not api.ended(id):
            return False
        _save_answers(store, api, id, batch, run, recorder)
    except BatchTrouble as trouble:
        if not (trouble.gone and batch.age > _RESULTS_KEPT_SECONDS):
            raise BatchTrouble(f"the batch {id} cannot be collected: {trouble}") from trouble
        log.warning("The API no longer has the answers of batch %s. Its messages will be asked for again.", id)
    store.write("batches/close", nonce=batch.nonce)
    return True


def _look_for(store: Store, api: Batches, batch: Batch) -> tuple[str | None, bool]:
    """The id of a batch whose creation was never confirmed, and whether one that has not ended could be it."""
    claimed, undecided = {each.id for each in all_batches(store)}, False
    for listed in api.created_since(batch.created_at - _CLOCK_SKEW):
        if listed.size == batch.size and listed.id not in claimed:
            if not listed.ended:
                undecided = True
            elif any(first.custom_id.startswith(batch.nonce) for first in islice(api.results(listed.id), 1)):
                return listed.id, False
    return None, undecided


def _save_answers(store: Store, api: Batches, id: str, batch: Batch, run: Run, recorder: Recorder) -> None:
    assert run.rubric_version and run.identity
    rubric = load_version(store, run.rubric_version)
    router = Router(rubric, run.identity, batch.tier)
    asks = {request_id(batch.nonce, row["number"]): row for row in store.read("batches/asks", nonce=batch.nonce)}
    results = (result for result in api.results(id) if result.custom_id in asks)
    while page := list(islice(results, PAGE)):
        entries = read_entries(store, [[asks[result.custom_id]["evaluation"] for result in page]])
        messages = {entry.message.id: entry.message for entry in entries}
        for result in page:
            ask = asks[result.custom_id]
            if ask["evaluation"] not in messages:
                continue
            task = thawed(ask["task"], messages[ask["evaluation"]], rubric)
            answer = checked(api.read(result, task.request), task.request)
            last = router.after(task.request, answer) is None
            # The request's id is the judgment's, so collecting twice stores once.
            change = change_for(task, answer, last=last, id=result.custom_id)
            count_call(recorder.outcome, change.judgment or {}, last=last)
            recorder.add(change)
    recorder.flush()
