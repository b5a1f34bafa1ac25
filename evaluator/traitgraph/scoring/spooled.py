"""Saves what a dead or sleeping run has left on disk, before the run that takes its place pays for it again."""

from traitgraph.dispatch.spool import kept_answers
from traitgraph.scoring.lease import Lease
from traitgraph.store.catalog import read_catalog
from traitgraph.store.runs import list_runs
from traitgraph.store.updates import EvaluationUpdate
from traitgraph.store.writing.recorder import Recorder
from traitgraph.workspace.home import Home
from traitgraph_graph.store import Store


def save_answers_of_dead_runs(store: Store, home: Home, lease: Lease) -> None:
    """Store the spooled answers of the runs that no other command is at work on.

    A sleeping process still holds its part of the spool, so the files stay. To store one twice is harmless.
    """
    if not home.has_spooled_answers:
        return
    catalog = read_catalog(store)
    dead = {run.id for run in list_runs(store)} - lease.other_live_runs()
    recorder = Recorder(store, catalog.derivations(), lambda _: None)
    for update in map(EvaluationUpdate.from_document, kept_answers(home.spool_folder(catalog))):
        if update.run in dead:
            recorder.add(update)
    recorder.flush()
