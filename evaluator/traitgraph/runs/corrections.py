"""Sets scores by hand: a person's answer, promoted like any other."""

from collections.abc import Mapping
from dataclasses import dataclass

from traitgraph.errors import InputError, did_you_mean
from traitgraph.readers.values import numerals
from traitgraph.readers.values.storable import well_formed
from traitgraph.rubric.fingerprint import CORRECTED, Fingerprint
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import ScaleType, Value
from traitgraph.store.catalog import save_version
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.judgments import Judgment
from traitgraph.store.labels import rater_named
from traitgraph.store.runs import finish_run, new_run_id, start_run
from traitgraph.store.selecting import resolve
from traitgraph.store.updates import storing
from traitgraph.store.writing.promotion import commit
from traitgraph.workspace.view import StoreView


@dataclass(frozen=True, kw_only=True)
class CorrectedScore:
    """One score before and after it was set by hand."""

    type: ScaleType
    before: float | str | None
    after: float | str


@dataclass(frozen=True, kw_only=True)
class Correction:
    """The scores of one message that were set by hand."""

    run: str
    id: str
    traits: Mapping[str, CorrectedScore]
    overtaken: int
    """Scores that were not set, because another run set them at the same moment."""


def correct(
    view: StoreView, abbreviation: str, given: Mapping[str, object], *, why: str | None, rater: str | None
) -> Correction:
    """Give one message these scores, in a run of their own that `undo` reverses."""
    rubric = view.rubric
    if not given:
        raise InputError("there is nothing to correct. Give a score as TRAIT=VALUE.")
    scores = {name: read_answer(rubric, name, value) for name, value in given.items()}
    store = view.store
    view.catalog.refuse_conflicts(rubric)
    (evaluation,) = read_evaluations(store, [resolve(store, abbreviation)])
    whole = [name for name in scores if rubric.traits[name].unit == "conversation"]
    if whole and evaluation.material.followed:
        raise InputError(f"{whole[0]} is scored on the last message of a conversation, and this is not the last.")
    run, id = new_run_id(), evaluation.message.id
    judgment = Judgment(
        run=run,
        purpose="correction",
        judge=CORRECTED,
        text_hash=evaluation.material.text_hash,
        wanted={name: Fingerprint.of_correction(rubric, rubric.traits[name]) for name in scores},
        scores=scores,
        explanations=dict.fromkeys(scores, well_formed(why)) if why else {},
        rater=rater_named(store, well_formed(rater)) if rater else None,
        blind=False,
    )
    # A conversation's score must be let go of when the conversation grows.
    seen = dict.fromkeys(whole, evaluation.material.seen(["ending"]))
    update = storing(id, judgment, {name: evaluation.scores.run(name) for name in scores}, seen=seen)
    start_run(store, run, "correct", rubric=rubric, traits=list(scores), versions=[save_version(store, rubric)])
    committed = commit(store, [update], view.catalog.derivations())
    finish_run(store, run, "finished")
    traits = {
        name: CorrectedScore(type=rubric.traits[name].scale.type, before=evaluation.scores.score(name), after=score)
        for name, score in scores.items()
    }
    return Correction(run=run, id=id, traits=traits, overtaken=committed.overtaken)


def read_answer(rubric: Rubric, name: str, given: object) -> Value:
    """Return what a person gave for a trait as a value on its scale, or raise an error that says what it takes."""
    if name not in rubric.traits:
        advice = did_you_mean(name, rubric.traits) or f" It has: {', '.join(rubric.traits)}."
        raise InputError(f'the rubric {rubric.name} has no trait "{name}".{advice}')
    try:
        score = numerals.answer(given, rubric.traits[name].scale)
    except numerals.OffScale as error:
        raise InputError(f"{name}: {error}.") from None
    if score is None:
        raise InputError(f"{name} needs a value: {rubric.traits[name].scale}, or not_applicable.")
    return score
