"""Carries the scores of a renamed trait over to its new name."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from traitgraph.rubric.derived import Derivation
from traitgraph.rubric.fingerprint import MISSING
from traitgraph.rubric.model import Rubric
from traitgraph.selection import EVERYTHING
from traitgraph.store.catalog import version_of
from traitgraph.store.history import read_histories
from traitgraph.store.judgments import Judgment, read_judgments
from traitgraph.store.reading.census import take_census
from traitgraph.store.runs import finish_run, new_run_id, start_run
from traitgraph.store.selecting import pages
from traitgraph.store.writing.editor import Editor, edit
from traitgraph_graph.store import Store

log = logging.getLogger("traitgraph")


def carry_over(store: Store, rubric: Rubric, derivations: Sequence[Derivation]) -> None:
    """Give each trait that has a `was` the scores of its old name, where it has none, in a run of their own.

    They keep their fingerprints, and so are stale. The old properties stay, as those of any trait that was removed.
    """
    if not rubric.renames or not (census := take_census(store, rubric.renames, renames=rubric.renames)).renamed:
        return
    run, traits = new_run_id(), list(census.renamed)
    start_run(store, run, "rename", rubric=rubric, traits=traits, versions=[version_of(rubric)])
    having = {trait: set(census.of(trait)) - {MISSING} for trait in traits}
    for ids in pages(store, EVERYTHING, having, rubric.renames):
        edit(store, ids, partial(_carry_page, rubric, run), derivations, run)
    finish_run(store, run, "finished")
    for trait, scores in census.renamed.items():
        log.info("Carried the scores of %s over to %s (%s).", rubric.renames[trait], trait, f"{scores:,}")


def _carry_page(rubric: Rubric, run: str, editor: Editor) -> None:
    due = [
        (id, trait, promotion)
        for id, history in read_histories(editor.transaction, editor.nodes).items()
        for trait, was in rubric.renames.items()
        if editor.nodes[id].scores.fingerprint(trait) == MISSING and (promotion := history.standing(was))
    ]
    sources = read_judgments(editor.transaction, ((id, str(promotion.judgment)) for id, _, promotion in due))
    for id, trait, promotion in due:
        source, was = sources[str(promotion.judgment)], promotion.trait
        judgment = Judgment(
            run=run,
            purpose="rename",
            judge=source.judge,
            copy_of=source.id,
            text_hash=source.text_hash,
            seen=source.seen,
            tier=source.tier,
            wanted={trait: promotion.fingerprint},
            scores={trait: source.scores[was]},
            explanations={trait: why} if (why := source.explanations.get(was)) else {},
            detections=[replace(each, trait=trait) for each in source.detections_of(was)],
        )
        editor.nodes[id].add_judgment(judgment)
        editor.nodes[id].promote(judgment, judgment.wanted, run=run, text_hash=promotion.text_hash, seen=promotion.seen)
