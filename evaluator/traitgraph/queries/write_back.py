"""Sends scores to the tracing service that has their spans: only those that it lacks, or that have changed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from traitgraph.hashing import digest
from traitgraph.progress import OnProgress
from traitgraph.rubric.fingerprint import CODE, Fingerprint
from traitgraph.rubric.model import Trait
from traitgraph.rubric.scales import NOT_APPLICABLE, ZERO_TO_ONE
from traitgraph.services.registry import service_at
from traitgraph.services.service import SpanScore
from traitgraph.store.catalog import read_catalog
from traitgraph.store.evaluations import StoredEvaluation, evaluations_by_id
from traitgraph.store.judgments import Judgment, read_judgments
from traitgraph.store.selecting import in_pages
from traitgraph.store.sent_scores import TracedMessage, read_traced, record_sent
from traitgraph_graph.store import Store

_MESSAGES_AT_ONCE = 50
_UNSURE = "?"
"""Stands for a score that was on its way when a command ended."""


@dataclass(kw_only=True)
class WrittenBack:
    """What was sent to a service."""

    messages: int = 0
    """The selected messages that came from a span."""
    sent: int = 0
    """The scores that were new or had changed."""
    taken_back: int = 0
    not_taken: int = 0
    """The scores that the service refused, as it does for a span that it does not have."""


def write_back(store: Store, address: str, ids: Iterable[str], timeout: float, on_progress: OnProgress) -> WrittenBack:
    """Bring the service's scores of these messages in line with the store's."""
    service, catalog, result = service_at(address, timeout), read_catalog(store), WrittenBack()
    target = f"{address} at {service.host}"
    traits = {
        name: catalog.rubrics[rubric].rubric.traits.get(name)
        for name, rubric in catalog.trait_holders.items()
        if rubric in catalog.rubrics
    }
    for page in in_pages(ids, _MESSAGES_AT_ONCE):
        traced = read_traced(store, page, target)
        changes = list(_changes(store, traced, {name: trait for name, trait in traits.items() if trait}))
        result.messages += len(traced)
        if changes:
            sent = {id: dict(traced[id].sent) for id, _ in changes}
            for id, score in changes:
                sent[id][score.trait] = _UNSURE
            record_sent(store, sent, target)
            refused = service.put_scores([score for _, score in changes])
            for id, score in changes:
                if score.value is None:
                    del sent[id][score.trait]
                    result.taken_back += 1
                elif score.id in refused:
                    result.not_taken += 1
                else:
                    sent[id][score.trait] = _hash_of(score)
                    result.sent += 1
            record_sent(store, sent, target)
        on_progress("Sending", result.messages, None)
    on_progress("Sending", result.messages, result.messages)
    return result


def _changes(
    store: Store, traced: Mapping[str, TracedMessage], traits: Mapping[str, Trait]
) -> Iterator[tuple[str, SpanScore]]:
    """Yield, with its message's id, each score that differs from what the service has."""
    evaluations = evaluations_by_id(store, traced)
    behind = {
        (id, name): promotion.judgment
        for id, each in evaluations.items()
        for name in traits
        if (promotion := each.history.standing(name)) and promotion.judgment
    }
    judgments = read_judgments(store, ((id, judgment) for (id, _), judgment in behind.items()))
    for id, evaluation in evaluations.items():
        for name in dict.fromkeys([*traits, *traced[id].sent]):
            score = _score(evaluation, traced[id], name, traits.get(name), judgments.get(behind.get((id, name), "")))
            if traced[id].sent.get(name) != (None if score.value is None else _hash_of(score)):
                yield id, score


def _score(
    evaluation: StoredEvaluation, span: TracedMessage, name: str, trait: Trait | None, judgment: Judgment | None
) -> SpanScore:
    value, stored = evaluation.scores.score(name), evaluation.scores.fingerprint(name)
    stands = trait and stored.is_on_scale_of(trait) and value != NOT_APPLICABLE and not stored.is_outdated
    reason = judgment.explanations.get(name, "") if judgment else ""
    return SpanScore(
        id=digest(["score", evaluation.message.id, name], 32),
        trace_id=span.trace_id,
        span_id=span.span_id,
        time=span.time,
        environment=span.environment,
        trait=name,
        scale=trait.scale if trait else ZERO_TO_ONE,
        value=value if stands else None,
        reason=f"By the offline screen, which only counts phrases. {reason}" if stored.is_screen else reason,
        by=_who_gave(stored),
    )


def _who_gave(stored: Fingerprint) -> Literal["model", "code", "person"]:
    return "person" if stored.is_correction else "code" if stored.kind == CODE or stored.is_screen else "model"


def _hash_of(score: SpanScore) -> str:
    return digest([score.value, score.reason, score.by], 8)
