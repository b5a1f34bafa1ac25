"""Keeps the turns that `replay` got from an agent. They are no evaluations, so they enter no figure but their own."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from traitgraph.judges.protocol import Score
from traitgraph.rubric.fingerprint import Fingerprint
from traitgraph.store.properties import EXPLANATION, FINGERPRINT, SCORE, SET_BY_RUN, NodeScores, stored_value
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import Store, Transaction

Side: TypeAlias = Literal["target", "control"]
PickedAs: TypeAlias = Literal["failing", "passing", "selected"]

_ORDERED = ("side", "attempt", "position", "picked_as", "picked_by", "traits", "asked_of", "version")


@dataclass(frozen=True, kw_only=True)
class StoredReplay:
    """One try of one agent at one point. It has an answer, or else a `cause` once it has been asked for."""

    id: str
    side: Side
    attempt: int
    message: str
    """The id of the message at its point: the reply, or the last of the conversation."""
    position: int
    """Of the turn that it takes the place of, from 1."""
    picked_as: PickedAs | None = None
    """`None` if its run ended before it reached this point, and a later one had other points."""
    picked_by: str | None = None
    """The trait that its point fails or passes."""
    traits: Sequence[str] = ()
    """Those that it is to be judged on."""
    asked_of: str
    version: str
    """A hash of all that is known to shape that agent's answers."""
    content: str | None = None
    tool_calls: Sequence[str] = ()
    cause: str | None = None
    scores: NodeScores = field(default_factory=lambda: NodeScores({}))
    explanations: Mapping[str, str] = field(default_factory=dict)
    cluster: str = ""
    """The case, conversation or message with whose other points it may move together."""
    scores_of_message: NodeScores = field(default_factory=lambda: NodeScores({}))

    @property
    def is_answered(self) -> bool:
        return bool(self.content or self.tool_calls)


class AgentTurn(NamedTuple):
    """What an agent answered: a text, calls of tools, or both. Where it gave neither, `cause` says why."""

    content: str | None = None
    tool_calls: Sequence[str] = ()
    cause: str | None = None


def read_replays(store: Store, name: str | None) -> Iterator[StoredReplay]:
    """Yield the turns under a name, or under all, a point at a time."""
    for row in store.stream("replays/list", name=name):
        node = row["node"]
        yield StoredReplay(
            **{key: node[key] for key in ("id", *_ORDERED, *AgentTurn._fields) if key in node},
            message=row["message"],
            scores=NodeScores(node),
            explanations=EXPLANATION.within(node),
            cluster=row["cluster"],
            scores_of_message=NodeScores(dict(row["stored"])),
        )


def replay_names(store: Store) -> list[str]:
    """Return the names that turns are stored under, the latest first."""
    return [row["name"] for row in store.read("replays/names")]


def expect_replays(store: Store, name: str, turns: Iterable[StoredReplay]) -> None:
    """Add these turns to a name. Those that are stored keep their answers and scores."""
    rows = [
        {"id": each.id, "message": each.message, "properties": {key: getattr(each, key) for key in _ORDERED}}
        for each in turns
    ]
    store.write("replays/expect", name=name, rows=rows)


def record_answers(store: Store, answers: Mapping[str, AgentTurn]) -> None:
    """Give turns, by id, what their agents answered."""
    _change(store, {id: each._asdict() for id, each in answers.items()})


def record_material(store: Store, sent_hashes: Mapping[str, Sequence[str]]) -> None:
    """Record, by turn, the hashes by which its judgments will be found when they have to go."""
    _change(store, {id: {} for id in sent_hashes}, sent_hashes)


def record_scores(
    store: Store, run: str, scores: Mapping[str, Mapping[str, Score]], fingerprints: Mapping[str, Fingerprint]
) -> None:
    """Give turns, by id, these scores by trait."""

    def properties(own: Mapping[str, Score]) -> dict[str, object]:
        return {
            **SCORE.keyed({trait: stored_value(each.value) for trait, each in own.items()}),
            **EXPLANATION.keyed({trait: each.explanation for trait, each in own.items()}),
            **FINGERPRINT.keyed({trait: fingerprints[trait] for trait in own}),
            **SET_BY_RUN.keyed(dict.fromkeys(own, run)),
        }

    _change(store, {id: properties(own) for id, own in scores.items()})


def redact_replays(
    store: Store,
    clean: Callable[[str], str],
    edits_to_judgment: Callable[[Mapping[str, Any]], Mapping[str, object]],
    *,
    dry_run: bool,
) -> int:
    """Take texts out of all replayed turns and of what judges said of them. Return how many turns held any."""
    changes = {}
    for turn in read_replays(store, None):
        texts = {"content": turn.content, "cause": turn.cause, **EXPLANATION.keyed(turn.explanations)}
        edits: dict[str, object] = {key: new for key, text in texts.items() if text and (new := clean(text)) != text}
        if (calls := list(map(clean, turn.tool_calls))) != list(turn.tool_calls):
            edits["tool_calls"] = calls
        if edits:
            changes[turn.id] = edits
    if not dry_run:
        _change(store, changes)
        for page in in_pages(row["judgment"] for row in store.stream("replays/judgments")):
            rows = [{"id": j["id"], "sent_hash": j["sent_hash"], "properties": edits_to_judgment(j)} for j in page]
            store.write("replays/change_judgments", rows=[row for row in rows if row["properties"]])
    return len(changes)


def forget_replays(transaction: Transaction, ids: Sequence[str]) -> None:
    """Remove the turns that were replayed at these messages, with their judgments."""
    transaction.write("replays/forget", ids=list(ids))


def _change(
    store: Store, properties: Mapping[str, Mapping[str, object]], sent_hashes: Mapping[str, Sequence[str]] | None = None
) -> None:
    for page in in_pages(properties):
        rows = [{"id": id, "properties": properties[id], "judged_as": (sent_hashes or {}).get(id, [])} for id in page]
        store.write("replays/change", rows=rows)
