"""The one path by which scores change: lock the nodes, work out the new state, write it, all in one transaction."""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from traitgraph.judges.protocol import Detection, total_cost
from traitgraph.message import Message
from traitgraph.rubric.derived import Derivation
from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.rubric.material import ENDS_LATER, Seen
from traitgraph.rubric.scales import Value
from traitgraph.signals.measure import Signals
from traitgraph.store.context import context_properties, material_of
from traitgraph.store.history import History, edge_scores
from traitgraph.store.judgments import Judgment
from traitgraph.store.messages import signal_properties, text_properties
from traitgraph.store.properties import (
    FINGERPRINT,
    FINGERPRINT_DIGEST,
    META,
    ORIGIN,
    SCORE,
    SET_BY_RUN,
    NodeScores,
    derived_properties,
    fingerprint_digest,
    stored_value,
)
from traitgraph.store.restamping import Restamping
from traitgraph_graph.store import Row, Store, Transaction

T = TypeVar("T")

_TOKENS = ("input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens")


class LockedEvaluation:
    """An evaluation whose lock is held, and the edits to it that are not written yet."""

    def __init__(self, row: Row, blind_to_evidence: Container[str]) -> None:
        self._blind_to_evidence = blind_to_evidence
        self._properties: dict[str, Any] = {key: value for key, value in row["properties"].items() if value is not None}
        self._judgment_ids = set(row["judgments"])
        self.scores = NodeScores(self._properties)
        self._promotions: int = row["promotions"]
        self.edits: dict[str, object] = {}
        self.detections: dict[str, list[Detection]] = {}
        self.replaced: list[str] = []
        """The traits whose old detections are to go."""
        self.new_judgments: list[Judgment] = []
        self.new_edges: list[dict[str, Any]] = []

    def still_shows(self, trait: str, text_hash: str | None, seen: Seen) -> bool:
        """Say whether an answer on this text and these parts is about the message as the trait sees it now."""
        if not seen and text_hash == self._properties["text_hash"]:
            return True
        return material_of(self._properties).still_shows(text_hash, seen, evidence=trait not in self._blind_to_evidence)

    def add_judgment(self, judgment: Judgment) -> bool:
        """Attach a judgment, and say whether it is new. One that is here already is not stored twice."""
        if judgment.id in self._judgment_ids:
            return False
        self._judgment_ids.add(judgment.id)
        self.new_judgments.append(judgment)
        return True

    def promote(
        self,
        judgment: Judgment,
        fingerprints: Mapping[str, Fingerprint],
        *,
        run: str,
        text_hash: str | None,
        seen: Seen,
        restores: bool = False,
    ) -> None:
        """Give these traits the judgment's scores and detections, and log it. An undo says that it `restores`."""
        for trait, fingerprint in fingerprints.items():
            fresh = self.still_shows(trait, text_hash, seen)
            self._set(trait, judgment.scores[trait], fingerprint if fresh else fingerprint.outdated(), run)
            self.detections[trait] = []
        for each in judgment.detections or ():
            if each.trait in fingerprints:
                self.detections[each.trait].append(each)
        scores = edge_scores({trait: judgment.scores[trait] for trait in fingerprints})
        self._log(
            **scores,
            judgment=judgment.id,
            fingerprints=[fingerprints[trait] for trait in scores["traits"]],
            text_hash=text_hash,
            seen=list(seen) or None,
            restores=restores or None,
        )

    def take_away(self, traits: Collection[str]) -> None:
        """Leave these traits with no score, as an undo does where there was none before, and log it."""
        for trait in traits:
            self._set(trait, None, None, None)
            self.detections[trait] = []
        self._log(traits, restores=True)

    def revise(self, message: Message, signals: Signals | None, origins: Mapping[str, str], *, followed: bool) -> None:
        """Take a message's texts, context and meta as they are now. `signals` come with a new content or prompt."""
        material = material_of(self._properties).revised(message, new_words=signals is not None, followed=followed)
        # The texts are not read under the lock, so they cannot be compared with what is there.
        unread = text_properties(message) if material.text_hash != self._properties["text_hash"] else {}
        unread |= context_properties(message.context)
        self.edits.update(unread)
        self._properties.update(unread)
        self._update(
            {"earlier_text_hashes": list(material.earlier_text_hashes) or None, "followed": material.followed or None}
        )
        self._update(META.keyed(message.meta) | ORIGIN.keyed(origins))
        if signals:
            self.set_signals(signals)

    @property
    def restamping(self) -> Restamping:
        """What redactions have made of its hashes."""
        return Restamping.stored(self._properties.get("restamped"))

    def redact(self, message: Message, signals: Signals, restamping: Restamping) -> None:
        """Take a message as it is after a redaction, which outdates nothing."""
        unread = text_properties(message) | context_properties(message.context)
        self.edits.update(unread)
        self._properties.update(unread)
        self._update({name: getattr(message, name) for name in ("source", "source_id", "conversation", "case")})
        self._update(META.keyed(message.meta) | {"restamped": self.restamping.then(restamping).as_property()})
        self.set_signals(signals)

    def rename(self, names: Mapping[str, str]) -> None:
        """Give the message another `case` or `conversation`."""
        self._update(names)

    def end_conversation(self) -> None:
        """Note that no message follows this one any more."""
        self._update({"followed": None})

    def reassess(self, history: History) -> int:
        """Mark each score as outdated or not, by what it saw. Return how many have become outdated."""
        material, outdated = material_of(self._properties), 0
        for trait in FINGERPRINT.within(self._properties):
            stored = self.scores.fingerprint(trait)
            now = history.fingerprint_now(trait, stored, material, evidence=trait not in self._blind_to_evidence)
            outdated += now.is_outdated and not stored.is_outdated
            self._update({FINGERPRINT.key(trait): now or None})
        return outdated

    def set_signals(self, signals: Signals) -> None:
        """Store signals that were measured anew."""
        self._update(signal_properties(signals))

    def derive(self, derivations: Sequence[Derivation]) -> None:
        """Bring all that follows from the scores in line with them."""
        for derivation in derivations:
            self._update(derived_properties(derivation.values(self.scores)))
        if self.edits:
            self._update({FINGERPRINT_DIGEST: fingerprint_digest(self._properties)})

    def _log(self, traits: Collection[str], **more: object) -> None:
        self.new_edges.append({"seq": self._promotions + len(self.new_edges), "traits": list(traits), **more})

    def _set(self, trait: str, score: Value | None, fingerprint: Fingerprint | None, run: str | None) -> None:
        if self._properties.get(key := FINGERPRINT.key(trait)):
            self.replaced.append(trait)
        self._update({SCORE.key(trait): stored_value(score), key: fingerprint, SET_BY_RUN.key(trait): run})

    def _update(self, values: Mapping[str, object]) -> None:
        """Note the properties that differ from what is stored. `None` removes one."""
        for key, value in values.items():
            if self._properties.get(key) != value:
                self.edits[key] = self._properties[key] = value


class Editor:
    """Some evaluations that a transaction has locked."""

    def __init__(
        self, transaction: Transaction, nodes: Mapping[str, LockedEvaluation], derivations: Sequence[Derivation]
    ) -> None:
        self.transaction = transaction
        self.nodes = nodes
        self.unattached: list[Judgment] = []
        """New judgments that are about no stored message."""
        self._derivations = derivations

    def save(self, run: str | None) -> None:
        """Write the edits, with the values that derive from them. New judgments and promotions go to `run`."""
        for node in self.nodes.values():
            node.derive(self._derivations)
        nodes, transaction = self.nodes, self.transaction
        changed = ((id, node) for id, node in nodes.items() if node.edits or node.replaced)
        if edits := [{"id": id, "properties": node.edits, "replaced": node.replaced} for id, node in changed]:
            transaction.write("evaluations/save", rows=edits)
        if indicators := _detections_by_indicator(nodes):
            transaction.write("evaluations/detect", indicators=indicators)
        rows = [
            {"id": id, "judgments": [each.properties for each in node.new_judgments], "promotions": node.new_edges}
            for id, node in nodes.items()
            if node.new_judgments or node.new_edges
        ]
        if rows or self.unattached:
            unattached, totals = (
                [each.properties for each in self.unattached],
                _totals(nodes.values(), self.unattached),
            )
            transaction.write("evaluations/log", run=run, rows=rows, unattached=unattached, totals=totals)


def _detections_by_indicator(nodes: Mapping[str, LockedEvaluation]) -> list[dict[str, object]]:
    found: dict[tuple[str, str], list[dict[str, object]]] = defaultdict(list)
    for id, node in nodes.items():
        for each in (each for detections in node.detections.values() for each in detections):
            edge: dict[str, object] = {"evaluation": id, "quote": each.quote, "confidence": each.confidence}
            found[each.trait, each.indicator].append(edge)
    return [{"trait": trait, "id": id, "found": found[trait, id]} for trait, id in sorted(found)]


def _totals(nodes: Collection[LockedEvaluation], unattached: Sequence[Judgment]) -> dict[str, object]:
    new = [*(each for node in nodes for each in node.new_judgments), *unattached]
    receipts = [each.receipt for each in new if each.receipt]
    return {
        "calls": len(receipts),
        "changed": sum(len(edge["traits"]) for node in nodes for edge in node.new_edges if _is_a_score(edge)),
        # In Cypher a sum with null is null, so one unknown price makes the run's cost unknown for good.
        "cost_usd": total_cost(*(each.cost_usd for each in receipts)),
        **{kind: sum(getattr(each, kind) for each in receipts) for kind in _TOKENS},
    }


def _is_a_score(edge: Mapping[str, Any]) -> bool:
    return tuple(edge.get("seen") or ()) != ENDS_LATER


def edit(
    store: Store, ids: Iterable[str], work: Callable[[Editor], T], derivations: Sequence[Derivation], run: str | None
) -> T:
    """Lock these evaluations, let `work` edit them, and save. After a deadlock, `work` is called again."""
    # Always in the same order, so that two runs queue and do not deadlock.
    ordered = sorted(set(ids))
    blind = {trait for derivation in derivations for trait in derivation.blind_to_evidence}

    def whole(transaction: Transaction) -> T:
        locked = transaction.write("evaluations/lock", ids=ordered)[0]["locked"]
        editor = Editor(
            transaction, {row["properties"]["id"]: LockedEvaluation(row, blind) for row in locked}, derivations
        )
        result = work(editor)
        editor.save(run)
        return result

    return store.transact(whole)
