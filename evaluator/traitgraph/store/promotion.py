"""The one path by which scores change: lock the nodes, work out the new state, write it, all in one transaction."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from traitgraph.hashing import digest
from traitgraph.rubric.derived import Derivation, derive
from traitgraph.rubric.fingerprint import outdated
from traitgraph.runs.calls import Change
from traitgraph_graph.store import Row, Store, Transaction

T = TypeVar("T")

TOKENS = ("input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens")


class Locked:
    """An evaluation whose lock is held, and the edits to it that are not written yet."""

    def __init__(self, row: Row) -> None:
        self.properties: dict[str, Any] = {key: value for key, value in row["properties"].items() if value is not None}
        self.promoted_by: list[str] = row["promoted_by"]
        """The run of each promotion so far."""
        self.judgment_ids = set(row["judgments"])
        self.edits: dict[str, object] = {}
        self.detections: dict[str, list[dict[str, Any]]] = {}
        self.replaced: list[str] = []
        self.new_judgments: list[dict[str, Any]] = []
        self.new_edges: list[dict[str, Any]] = []

    def update(self, values: Mapping[str, object]) -> None:
        """`None` removes a property."""
        for key, value in values.items():
            if self.properties.get(key) != value:
                self.edits[key] = self.properties[key] = value

    def overwrite(self, values: Mapping[str, object]) -> None:
        """For the texts, which are not read under the lock and so cannot be compared."""
        self.edits.update(values)
        self.properties.update(values)

    def put(
        self, judgment: Mapping[str, Any], fingerprints: Mapping[str, str], *, run: str, text_hash: str | None
    ) -> None:
        """Give these traits the judgment's scores and detections."""
        detections = json.loads(judgment.get("detections", "[]"))
        fresh = text_hash == self.properties["text_hash"]
        for trait, fingerprint in fingerprints.items():
            self._set(trait, judgment[f"trait_{trait}"], fingerprint if fresh else outdated(fingerprint), run)
            self.detections[trait] = [each for each in detections if each["trait"] == trait]

    def clear(self, trait: str) -> None:
        self._set(trait, None, None, None)
        self.detections[trait] = []

    def log(self, traits: Collection[str], judgment: Mapping[str, Any] | None, **more: object) -> None:
        edge = {"seq": len(self.promoted_by) + len(self.new_edges), "traits": list(traits), **more}
        if judgment:
            edge |= {"judgment": judgment["id"], "scores": [judgment[f"trait_{trait}"] for trait in traits]}
        self.new_edges.append(edge)

    def _set(self, trait: str, score: float | None, fingerprint: str | None, run: str | None) -> None:
        if self.properties.get(f"fp_{trait}"):
            self.replaced.append(trait)
        self.update({f"trait_{trait}": score, f"fp_{trait}": fingerprint, f"run_{trait}": run})


class Editor:
    """Some evaluations, locked for the length of a transaction."""

    def __init__(self, transaction: Transaction, ids: Iterable[str]) -> None:
        self.transaction = transaction
        # Always in the same order, so that two runs queue and do not deadlock.
        rows = transaction.run("evaluations/lock", ids=sorted(set(ids)))
        self.nodes = {row["properties"]["id"]: Locked(row) for row in rows}

    def judgments(self, wanted: Iterable[tuple[str, str]]) -> dict[str, dict[str, Any]]:
        pairs = [{"evaluation": evaluation, "judgment": judgment} for evaluation, judgment in set(wanted)]
        rows = self.transaction.run("evaluations/judgments", wanted=pairs) if pairs else []
        return {row["judgment"]["id"]: row["judgment"] for row in rows}

    def save(self, run: str | None, derivations: Sequence[Derivation]) -> None:
        rows, logs = [], []
        found: dict[tuple[str, str], list[dict[str, object]]] = defaultdict(list)
        for id, node in self.nodes.items():
            node.update(derive(derivations, node.properties))
            if node.edits:
                node.update({"tg_fingerprints": _digest_of_fingerprints(node.properties)})
            if node.edits or node.replaced:
                rows.append({"id": id, "properties": node.edits, "replaced": node.replaced})
            if node.new_judgments or node.new_edges:
                logs.append({"id": id, "judgments": node.new_judgments, "promotions": node.new_edges})
            for each in (each for detections in node.detections.values() for each in detections):
                edge = {"evaluation": id, "quote": each["quote"], "confidence": each["confidence"]}
                found[each["trait"], each["indicator"]].append(edge)
        if rows:
            self.transaction.run("evaluations/save", rows=rows)
        if found:
            indicators = [{"trait": trait, "id": id, "found": found[trait, id]} for trait, id in sorted(found)]
            self.transaction.run("evaluations/detect", indicators=indicators)
        if logs:
            self.transaction.run("evaluations/log", run=run, rows=logs, totals=self._totals())

    def _totals(self) -> dict[str, object]:
        calls = [each for node in self.nodes.values() for each in node.new_judgments if "asked" in each]
        costs = [each.get("cost_usd") for each in calls]
        return {
            "calls": len(calls),
            "changed": sum(len(edge["traits"]) for node in self.nodes.values() for edge in node.new_edges),
            # In Cypher a sum with null is null, so one unknown price makes the run's cost unknown for good.
            "cost_usd": None if None in costs else float(sum(filter(None, costs))),
            **{kind: sum(each.get(kind, 0) for each in calls) for kind in TOKENS},
        }


def _digest_of_fingerprints(properties: Mapping[str, Any]) -> str:
    """What a census groups by."""
    return _digest(frozenset([item for item in properties.items() if item[0][:3] == "fp_" and item[1]]))


@lru_cache(maxsize=64)
def _digest(fingerprints: frozenset[tuple[str, str]]) -> str:
    return digest(sorted(fingerprints))


def edit(
    store: Store, ids: Iterable[str], work: Callable[[Editor], T], derivations: Sequence[Derivation], run: str | None
) -> T:
    ids = list(ids)

    def whole(transaction: Transaction) -> T:
        editor = Editor(transaction, ids)
        result = work(editor)
        editor.save(run, derivations)
        return result

    return store.transact(whole)


@dataclass
class Committed:
    promoted: int = 0
    messages: int = 0
    overtaken: int = 0
    """Scores that were not promoted because another run, or a new text, got there first."""


def commit(store: Store, changes: Sequence[Change], derivations: Sequence[Derivation]) -> Committed:
    """Apply changes that all belong to one run."""

    def work(editor: Editor) -> Committed:
        committed = Committed()
        new = {change.judgment["id"]: change.judgment for change in changes if change.judgment}
        old = [(each.evaluation, pick.judgment) for each in changes for pick in each.picks.values()]
        judgments = new | editor.judgments(pair for pair in old if pair[1] not in new)
        for change in changes:
            if node := editor.nodes.get(change.evaluation):
                _apply(change, node, judgments, committed)
        touched = (node for node in editor.nodes.values() if node.new_edges)
        committed.messages = sum(changes[0].run not in node.promoted_by for node in touched)
        return committed

    return edit(store, (change.evaluation for change in changes), work, derivations, changes[0].run)


def _apply(change: Change, node: Locked, judgments: Mapping[str, Mapping[str, Any]], committed: Committed) -> None:
    if change.judgment:
        if change.judgment["id"] in node.judgment_ids:
            return
        node.judgment_ids.add(change.judgment["id"])
        node.new_judgments.append(change.judgment)
    by_judgment: dict[str, dict[str, str]] = defaultdict(dict)
    for trait, pick in change.picks.items():
        if (
            node.properties.get(f"run_{trait}") == pick.expected_run
            and node.properties["text_hash"] == change.text_hash
        ):
            by_judgment[pick.judgment][trait] = pick.fingerprint
            committed.promoted += 1
        else:
            committed.overtaken += 1
    for id, fingerprints in by_judgment.items():
        node.put(judgments[id], fingerprints, run=change.run, text_hash=change.text_hash)
        node.log(fingerprints, judgments[id], fingerprints=list(fingerprints.values()), text_hash=change.text_hash)
