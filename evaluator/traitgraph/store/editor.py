"""The one path by which scores change: lock the nodes, work out the new state, write it, all in one transaction."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from traitgraph.hashing import digest
from traitgraph.judges.protocol import Detection
from traitgraph.message import Message
from traitgraph.rubric.derived import Derivation
from traitgraph.rubric.fingerprint import MISSING, Fingerprint
from traitgraph.signals.measure import Signals
from traitgraph.store.judgments import Judgment
from traitgraph.store.messages import signal_properties, text_properties
from traitgraph.store.properties import (
    FINGERPRINT,
    FINGERPRINT_DIGEST,
    SCORE,
    SET_BY_RUN,
    NodeScores,
    derived_properties,
)
from traitgraph_graph.store import Row, Store, Transaction

T = TypeVar("T")

_TOKENS = ("input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens")


class LockedEvaluation:
    """An evaluation whose lock is held, and the edits to it that are not written yet."""

    def __init__(self, row: Row) -> None:
        self._properties: dict[str, Any] = {key: value for key, value in row["properties"].items() if value is not None}
        self._judgment_ids = set(row["judgments"])
        self.scores = NodeScores(self._properties)
        self.promoted_by: list[str] = row["promoted_by"]
        """The run of each promotion so far."""
        self.edits: dict[str, object] = {}
        self.detections: dict[str, list[Detection]] = {}
        self.replaced: list[str] = []
        """The traits whose old detections are to go."""
        self.new_judgments: list[Judgment] = []
        self.new_edges: list[dict[str, Any]] = []

    @property
    def text_hash(self) -> str:
        return str(self._properties["text_hash"])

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
        restores: bool = False,
    ) -> None:
        """Give these traits the judgment's scores and detections, and log it. An undo says that it `restores`."""
        fresh = text_hash == self.text_hash
        for trait, fingerprint in fingerprints.items():
            self._set(trait, judgment.scores[trait], fingerprint if fresh else fingerprint.outdated(), run)
            self.detections[trait] = judgment.detections_of(trait)
        self._log(
            fingerprints,
            judgment=judgment.id,
            scores=[judgment.scores[trait] for trait in fingerprints],
            fingerprints=list(fingerprints.values()),
            text_hash=text_hash,
            restores=restores or None,
        )

    def take_away(self, traits: Collection[str]) -> None:
        """Leave these traits with no score, as an undo does where there was none before, and log it."""
        for trait in traits:
            self._set(trait, None, None, None)
            self.detections[trait] = []
        self._log(traits, restores=True)

    def replace_text(self, message: Message, signals: Signals) -> None:
        """Give the evaluation another text, which outdates all its scores."""
        held = FINGERPRINT.within(self._properties)
        self._update(FINGERPRINT.keyed({trait: Fingerprint.stored(each).outdated() for trait, each in held.items()}))
        # The texts are not read under the lock, so they cannot be compared with what is there.
        text = text_properties(message, signals)
        self.edits.update(text)
        self._properties.update(text)

    def set_signals(self, signals: Signals) -> None:
        """Store signals that were measured anew."""
        self._update(signal_properties(signals))

    def derive(self, derivations: Sequence[Derivation]) -> None:
        """Bring all that follows from the scores in line with them."""
        for derivation in derivations:
            self._update(derived_properties(derivation.values(self.scores)))
        if self.edits:
            held = [item for item in self._properties.items() if item[0].startswith(FINGERPRINT.prefix) and item[1]]
            self._update({FINGERPRINT_DIGEST: _digest(frozenset(held))})

    def _log(self, traits: Collection[str], **more: object) -> None:
        self.new_edges.append({"seq": len(self.promoted_by) + len(self.new_edges), "traits": list(traits), **more})

    def _set(self, trait: str, score: float | None, fingerprint: Fingerprint | None, run: str | None) -> None:
        if self.scores.fingerprint(trait) != MISSING:
            self.replaced.append(trait)
        self._update({SCORE.key(trait): score, FINGERPRINT.key(trait): fingerprint, SET_BY_RUN.key(trait): run})

    def _update(self, values: Mapping[str, object]) -> None:
        """Note the properties that differ from what is stored. `None` removes one."""
        for key, value in values.items():
            if self._properties.get(key) != value:
                self.edits[key] = self._properties[key] = value


@lru_cache(maxsize=64)
def _digest(fingerprints: frozenset[tuple[str, str]]) -> str:
    return digest(sorted(fingerprints))


class Editor:
    """Some evaluations, locked for the length of a transaction."""

    def __init__(self, transaction: Transaction, ids: Iterable[str]) -> None:
        self.transaction = transaction
        # Always in the same order, so that two runs queue and do not deadlock.
        rows = transaction.write("evaluations/lock", ids=sorted(set(ids)))
        self.nodes = {row["properties"]["id"]: LockedEvaluation(row) for row in rows}

    def save(self, run: str | None, derivations: Sequence[Derivation]) -> None:
        """Write the edits, with the values that derive from them. New judgments and promotions go to `run`."""
        for node in self.nodes.values():
            node.derive(derivations)
        self._save_properties()
        self._save_detections()
        self._save_log(run)

    def _save_properties(self) -> None:
        changed = ((id, node) for id, node in self.nodes.items() if node.edits or node.replaced)
        if rows := [{"id": id, "properties": node.edits, "replaced": node.replaced} for id, node in changed]:
            self.transaction.write("evaluations/save", rows=rows)

    def _save_detections(self) -> None:
        found: dict[tuple[str, str], list[dict[str, object]]] = defaultdict(list)
        for id, node in self.nodes.items():
            for each in (each for detections in node.detections.values() for each in detections):
                edge: dict[str, object] = {"evaluation": id, "quote": each.quote, "confidence": each.confidence}
                found[each.trait, each.indicator].append(edge)
        if indicators := [{"trait": trait, "id": id, "found": found[trait, id]} for trait, id in sorted(found)]:
            self.transaction.write("evaluations/detect", indicators=indicators)

    def _save_log(self, run: str | None) -> None:
        rows = [
            {"id": id, "judgments": [each.as_properties() for each in node.new_judgments], "promotions": node.new_edges}
            for id, node in self.nodes.items()
            if node.new_judgments or node.new_edges
        ]
        if rows:
            self.transaction.write("evaluations/log", run=run, rows=rows, totals=self._totals())

    def _totals(self) -> dict[str, object]:
        receipts = [each.receipt for node in self.nodes.values() for each in node.new_judgments if each.receipt]
        costs = [each.cost_usd for each in receipts]
        return {
            "calls": len(receipts),
            "changed": sum(len(edge["traits"]) for node in self.nodes.values() for edge in node.new_edges),
            # In Cypher a sum with null is null, so one unknown price makes the run's cost unknown for good.
            "cost_usd": None if None in costs else float(sum(filter(None, costs))),
            **{kind: sum(getattr(each, kind) for each in receipts) for kind in _TOKENS},
        }


def edit(
    store: Store, ids: Iterable[str], work: Callable[[Editor], T], derivations: Sequence[Derivation], run: str | None
) -> T:
    """Lock these evaluations, let `work` edit them, and save. After a deadlock, `work` is called again."""
    ids = list(ids)

    def whole(transaction: Transaction) -> T:
        editor = Editor(transaction, ids)
        result = work(editor)
        editor.save(run, derivations)
        return result

    return store.transact(whole)
