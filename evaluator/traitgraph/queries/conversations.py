"""One conversation in full: its turns, its scores, and where it went wrong."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from traitgraph.context import Context, ContextTurn, TurnKind
from traitgraph.judges.shown import ShownTurn
from traitgraph.rubric.model import Trait
from traitgraph.rubric.scales import ScaleType, Value
from traitgraph.store.history import read_histories
from traitgraph.store.judgments import read_judgments
from traitgraph.store.locations import BranchEnd, read_branch_ends
from traitgraph.store.notes import Note, read_notes
from traitgraph.store.properties import META, NodeScores
from traitgraph.store.reading.conversations import keys_of_conversations, message_in_conversation, messages_beside
from traitgraph.transcript import calls_by_result, has_failed, tool_call_in, transcript_of
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Row, Store


@dataclass(frozen=True, kw_only=True)
class ConversationTurn:
    """One turn of a conversation."""

    position: int
    kind: TurnKind | Literal["gap"]
    """A `gap` stands for turns that a judge was not shown. A stored conversation has none."""
    text: str
    tool: str | None = None
    """Of a call, and of its result."""
    arguments: str | None = None
    call: int | None = None
    """Of a result: the position of the call that it answers."""
    failed: bool = False
    message: str | None = None
    """The id of the message that it is, if it is one."""
    scores: Mapping[str, Value] = field(default_factory=dict)
    """That message's, on the traits of single messages."""


@dataclass(frozen=True, kw_only=True)
class ConversationScore:
    """A conversation's score on one trait and, if `rescore --locate` has found it, the turn at which it went wrong."""

    score: Value | None
    explanation: str | None = None
    shortened: bool = False
    went_wrong_at: int | None = None
    quote: str | None = None
    why: str | None = None


@dataclass(frozen=True, kw_only=True)
class Conversation:
    """One branch of a conversation, from its first turn to its last."""

    id: str
    case: str | None
    agents: Sequence[str]
    source: str | None
    meta: Mapping[str, object]
    """That of its last message."""
    system: str | None
    reference: str | None
    turns: Sequence[ConversationTurn]
    traits: Mapping[str, ConversationScore]
    """Those about the whole conversation."""
    notes: Sequence[Note]
    types: Mapping[str, ScaleType]
    """Of every trait that has a score here."""
    other_branches: Sequence[str]
    """The ids of their last messages."""
    namesakes: Sequence[str]
    """The ids of the first messages of other conversations with the same id, as when two files both count from 1."""


class StoredBranch(NamedTuple):
    """One branch of a conversation as it is stored: its turns, and the messages among them."""

    end: BranchEnd
    rows: Sequence[Row]
    """Its messages, from the first to the last."""
    turns: Sequence[ContextTurn]
    by_index: Mapping[int, Row]
    """The messages' properties, by the indexes of their turns."""
    other_branches: Sequence[str]


def read_branch(store: Store, message: str, *, to_the_end: bool = False, in_full: bool = False) -> StoredBranch:
    """Return the longest branch that has a message. Only `in_full` do its messages come with their scores.

    Unless `to_the_end`, it stops at a message that the last one's turns lack, as when rows have their own histories.
    """
    rows = {row["properties"]["id"]: row for row in messages_beside(store, message, in_full=in_full)}
    last_ids = [id for id, row in rows.items() if not row["properties"].get("followed")] or [next(reversed(rows))]
    ids = max((_branch_to(last, rows) for last in last_ids), key=lambda each: (message in each, len(each)))
    others = [id for id in last_ids if id != ids[-1]]
    branch = _read_turns(store, [rows[id] for id in ids], others)
    if to_the_end or any(each["id"] == message for each in branch.by_index.values()):
        return branch
    return _read_turns(store, [rows[id] for id in _branch_to(message, rows)], last_ids)


def _read_turns(store: Store, rows: Sequence[Row], other_branches: Sequence[str]) -> StoredBranch:
    messages = [row["properties"] for row in rows]
    (end,) = read_branch_ends(store, [messages[-1]["id"]])
    turns = transcript_of(end.message).turns if end.message.context else _prompts_and_replies(messages)
    return StoredBranch(end, rows, turns, _messages_by_index(turns, messages), other_branches)


def show_conversation(view: StoreView, id: str) -> Conversation:
    """Return a conversation by its id or by a message's. Of several branches it takes the longest with that message."""
    store = view.store
    given = message_in_conversation(store, id)
    branch = read_branch(store, given, to_the_end=True, in_full=True)
    last, ids = branch.rows[-1], {row["properties"]["id"] for row in branch.rows}
    traits = {name: trait for each in view.catalog.rubrics.values() for name, trait in each.rubric.traits.items()}
    scores = NodeScores(last["properties"])
    whole = [name for name, trait in traits.items() if trait.unit == "conversation" and scores.fingerprint(name)]
    context = branch.end.message.context or Context()
    return Conversation(
        id=last["conversation"],
        case=last["case"],
        agents=list(dict.fromkeys(row["agent"] for row in branch.rows if row["agent"])),
        source=last["properties"].get("source"),
        meta=META.within(last["properties"]),
        system=context.system,
        reference=context.reference,
        turns=[_with_scores(turn, branch, traits) for turn in described_turns(branch.turns)],
        traits=_scores(store, branch.end, {name: scores.score(name) for name in whole}),
        notes=[note for note in read_notes(store, given) if note.message in ids],
        types={name: trait.scale.type for name, trait in traits.items()},
        other_branches=branch.other_branches,
        namesakes=[key for key in keys_of_conversations(store, last["conversation"]) if key != last["key"]],
    )


def _branch_to(last: str, rows: Mapping[str, Row]) -> list[str]:
    """Return the ids of the messages from the first to this one. Of two that it follows, the later is taken."""
    order, branch = {id: at for at, id in enumerate(rows)}, {last: None}
    while earlier := [id for id in rows[last]["follows"] if id in rows and id not in branch]:
        branch[last := max(earlier, key=order.__getitem__)] = None
    return list(branch)[::-1]


def described_turns(turns: Sequence[ContextTurn | ShownTurn], indexes: range | None = None) -> list[ConversationTurn]:
    """Return all of some turns, or those at these indexes, with their positions, tools and failures."""
    whole = [
        turn if isinstance(turn, ContextTurn) else ContextTurn("user" if turn.kind == "gap" else turn.kind, turn.text)
        for turn in turns
    ]
    pairs, described = calls_by_result(whole), []
    for at in range(len(whole)) if indexes is None else indexes:
        turn, call = whole[at], whole[pairs.get(at, at)]
        tool, arguments = tool_call_in(call) if call.kind == "tool_call" else (None, None)
        described.append(
            ConversationTurn(
                position=at + 1,
                kind=turns[at].kind,
                text=turn.text,
                tool=tool,
                arguments=arguments if call is turn else None,
                call=pairs[at] + 1 if at in pairs else None,
                failed=turn.kind == "tool_result" and has_failed(turn),
            )
        )
    return described


def _with_scores(turn: ConversationTurn, branch: StoredBranch, traits: Mapping[str, Trait]) -> ConversationTurn:
    node = branch.by_index.get(turn.position - 1, {})
    scores = {name: NodeScores(node).score(name) for name, trait in traits.items() if trait.unit == "message"}
    return replace(turn, message=node.get("id"), scores={name: it for name, it in scores.items() if it is not None})


def _prompts_and_replies(messages: Sequence[Row]) -> list[ContextTurn]:
    """Return all that is known of a conversation that was stored without its context."""
    turns, asked = [], None
    for node in messages:
        if (prompt := node.get("prompt")) and prompt != asked:
            turns.append(ContextTurn("user", asked := prompt))
        turns.append(ContextTurn("assistant", node["content"]))
    return turns


def _messages_by_index(turns: Sequence[ContextTurn], messages: Sequence[Row]) -> dict[int, Row]:
    """Find each message among the turns. They go by their place as well as their text, which an agent may repeat."""
    found, start = {}, 0
    for node in messages:
        for at in range(max(start, node.get("turns_before") or 0), len(turns)):
            kind, text = turns[at].kind, turns[at].text
            if (kind == "assistant" and text.strip() == node["content"].strip()) or (
                kind == "tool_call" and node["content"].startswith(text)
            ):
                found[at], start = node, at + 1
                break
    return found


def _scores(store: Store, end: BranchEnd, scores: Mapping[str, Value | None]) -> dict[str, ConversationScore]:
    id, locations = end.message.id, {each.trait: each for each in end.locations}
    history = read_histories(store, [id])[id]
    sources = {name: each.judgment for name in scores if (each := history.standing(name)) and each.judgment}
    judgments = read_judgments(store, ((id, judgment) for judgment in sources.values()))
    shown = {}
    for name, score in scores.items():
        judgment, location = judgments.get(sources.get(name, "")), locations.get(name)
        shown[name] = ConversationScore(
            score=score,
            explanation=judgment.explanations.get(name) if judgment else None,
            shortened=bool(judgment and judgment.shortened),
            went_wrong_at=location.position if location else None,
            quote=location.quote if location else None,
            why=location.why if location else None,
        )
    return shown
