"""Decides which of the scores that come with a file are taken, and under which fingerprints."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from traitgraph.message import ExportedScore, Message
from traitgraph.readers import ReadItem
from traitgraph.rubric.fingerprint import IMPORTED, Fingerprint
from traitgraph.rubric.material import parts_seen_by
from traitgraph.rubric.model import Trait
from traitgraph.rubric.precedence import unmet_requirement
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.store.judgments import Judgment
from traitgraph.store.updates import EvaluationUpdate, storing

log = logging.getLogger("traitgraph")

_AS_MADE = re.compile(rf"(?!{IMPORTED}\.)\w+\.[0-9a-f]{{6}}\.[0-9a-f-]+(\.outdated)?")


def with_kept_fingerprints(items: Iterable[ReadItem], *, keep_all: bool) -> Iterator[ReadItem]:
    """Yield the input with only the fingerprints that its scores are to keep: all, or just those of corrections."""
    lacking = 0
    for item in items:
        if isinstance(item, Message) and item.scores:
            exported = {name: _kept(each, keep_all=keep_all) for name, each in item.exported_scores.items()}
            lacking += len(item.scores) - sum(each.fingerprint is not None for each in exported.values())
            item = replace(item, exported_scores=exported) if exported else item
        yield item
    if keep_all and lacking:
        log.warning("Scores with no judge's fingerprint to keep (%s) count as imported, and never go stale.", lacking)


def _kept(score: ExportedScore, *, keep_all: bool) -> ExportedScore:
    fingerprint = Fingerprint.stored(score.fingerprint)
    keeps = _AS_MADE.fullmatch(fingerprint) and (keep_all or fingerprint.is_correction)
    return score if keeps else replace(score, fingerprint=None)


def scores_to_import(
    message: Message, stored: StoredEvaluation, importable: Mapping[str, Trait]
) -> dict[str, Fingerprint]:
    """Return the traits that will take the score that came with a message, each with its new fingerprint."""
    if len(message.content) < len(stored.message.content):
        return {}
    taken = {}
    for name, score in message.scores.items():
        # Whatever fingerprint a file's score keeps, it may replace only what an import may.
        as_import = Fingerprint.of_import(importable[name], screen=name in message.screened)
        kept = _origin(message, name).fingerprint
        differs = stored.scores.score(name) != score or kept is not None
        if not unmet_requirement(stored.scores.fingerprint(name), as_import, differs=differs):
            taken[name] = Fingerprint.stored(kept) if kept else as_import
    return taken


def with_imports(message: Message, stored: StoredEvaluation, importable: Mapping[str, Trait]) -> StoredEvaluation:
    """Return an evaluation as a plan should see it once it has taken the scores that came with its message."""
    imports = scores_to_import(message, stored, importable)
    return replace(stored, scores=stored.scores.assuming(imports)) if imports else stored


def count_not_taken(message: Message, stored: StoredEvaluation, importable: Mapping[str, Trait]) -> int:
    """Return how many of a message's scores differ from the stored ones, and will not replace them."""
    taken = scores_to_import(message, stored, importable)
    return sum(name not in taken and stored.scores.score(name) != score for name, score in message.scores.items())


def importing(
    message: Message, stored: StoredEvaluation, importable: Mapping[str, Trait], run: str
) -> Iterator[EvaluationUpdate]:
    """Yield the updates that give a message the scores it came with: one judgment for each who corrected some."""
    taken = scores_to_import(message, stored, importable)
    for rater in dict.fromkeys(_origin(message, name).rater for name in taken):
        wanted = {name: each for name, each in taken.items() if _origin(message, name).rater == rater}
        judgment = Judgment(
            run=run,
            purpose="import",
            judge=IMPORTED,
            text_hash=stored.material.text_hash,
            wanted=wanted,
            scores={name: each if isinstance(each := message.scores[name], str) else float(each) for name in wanted},
            explanations={name: why for name in wanted if (why := _origin(message, name).explanation)},
            source=message.source,
            rater=rater,
        )
        seen = {name: stored.material.seen(_rests_on(importable[name], each)) for name, each in wanted.items()}
        yield storing(message.id, judgment, {name: stored.scores.run(name) for name in wanted}, seen=seen)


def _origin(message: Message, trait: str) -> ExportedScore:
    return message.exported_scores.get(trait) or ExportedScore()


def _rests_on(trait: Trait, fingerprint: Fingerprint) -> tuple[str, ...]:
    """Return the parts of the context whose change makes a score stale, as in the store that made it."""
    if fingerprint.is_correction:
        return ("ending",) if trait.unit == "conversation" else ()
    return () if fingerprint.is_imported else parts_seen_by(trait)
