"""Chooses the points at which an agent is asked again, and cuts their conversations there.

A point is a stored reply or, for a conversation trait, the turn that went wrong, which is located if need be. A
conversation that passed gives its call to the same tool as a failure, or else a random turn. Without `--failing`, all
selected replies are points.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from traitgraph.context import ContextTurn
from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.message import Message
from traitgraph.rubric.model import Trait
from traitgraph.runs.locating import has_failed
from traitgraph.scoring.spec import RunSpec
from traitgraph.selection import Selection
from traitgraph.store.evaluations import StoredEvaluation, read_evaluations
from traitgraph.store.locations import read_branch_ends
from traitgraph.store.replays import PickedAs
from traitgraph.store.selecting import in_pages, last_messages, selected_ids
from traitgraph.transcript import calls_by_result, tool_call_in, transcript_of
from traitgraph_graph.store import Store

MOST_POINTS = 5_000


class Point(NamedTuple):
    """A place in a stored conversation at which the agent had the word."""

    message: str
    """The id of the reply, or of the last message of the conversation."""
    position: int
    picked_as: PickedAs


@dataclass
class ChosenPoints:
    """The points of a replay, and how many were passed over."""

    points: list[Point] = field(default_factory=list)
    without_prompt: int = 0
    """Replies before which the store has nothing to send."""
    unlocated: list[Point] = field(default_factory=list)
    """Failed conversations whose turn is not known. Each stands at its last reply."""


def choose_points(store: Store, spec: RunSpec, trait: Trait | None, selection: Selection) -> ChosenPoints:
    """Return the selected replies or, with a trait, those that fail it and as many that pass it."""
    chosen = ChosenPoints()
    if trait is None:
        _add_replies(chosen, _within_limit(read_evaluations(store, selected_ids(store, selection))), "selected")
        return chosen

    def with_outcome(*, failed: bool) -> Iterator[StoredEvaluation]:
        everything = replace(selection, limit=None)
        ids = selected_ids(store, last_messages(everything) if trait.unit == "conversation" else everything)
        # An id is a hash, so the first few are a random few, and the same ones next time.
        return (each for each in read_evaluations(store, ids) if has_failed(each, trait, spec) is failed)

    failing = _within_limit(islice(with_outcome(failed=True), selection.limit))
    if trait.unit == "message":
        _add_replies(chosen, failing, "failing")
        _add_replies(chosen, islice(with_outcome(failed=False), len(chosen.points)), "passing")
    else:
        tools = _add_failures(chosen, store, trait, [each.message.id for each in failing])
        _add_counterparts(chosen, with_outcome(failed=False), tools)
    return chosen


def _within_limit(evaluations: Iterator[StoredEvaluation]) -> Iterator[StoredEvaluation]:
    for number, each in enumerate(evaluations):
        if number == MOST_POINTS:
            raise InputError(f"replay takes at most {MOST_POINTS:,} points. Choose some with --limit or a filter.")
        yield each


def _add_replies(chosen: ChosenPoints, evaluations: Iterator[StoredEvaluation], picked_as: PickedAs) -> None:
    for each in evaluations:
        message = each.with_context()
        start = transcript_of(message).own.start
        if message.context and (start or message.context.system):
            chosen.points.append(Point(message.id, start + 1, picked_as))
        else:
            chosen.without_prompt += 1


def _add_failures(chosen: ChosenPoints, store: Store, trait: Trait, ids: Sequence[str]) -> list[str | None]:
    """Add the turns at which these conversations failed, and return the tool that was called at each, if any."""
    tools: list[str | None] = []
    for end in (end for page in in_pages(ids) for end in read_branch_ends(store, page)):
        turns, own = transcript_of(end.message)
        if located := next((each for each in end.locations if each.trait == trait.name), None):
            at = _agents_part_in(turns, located.position - 1)
            chosen.points.append(Point(end.message.id, _start_of_turn(turns, at) + 1, "failing"))
            tools.append(_tool_at(turns, at))
        else:
            chosen.unlocated.append(Point(end.message.id, own.start + 1, "failing"))
            tools.append(None)
    return tools


def _add_counterparts(chosen: ChosenPoints, passed: Iterator[StoredEvaluation], tools: Sequence[str | None]) -> None:
    """Add a turn of a conversation that passed for each failure: one that calls the same tool, or else any."""
    wanted, spare = [tool for tool in tools if tool], list[Point]()
    passing: list[Point] = []
    for each in passed:
        if not wanted and len(passing) + len(spare) >= len(tools):
            break
        id, turns = each.message.id, transcript_of(each.with_context()).turns
        places = [at for at, turn in enumerate(turns) if at and turn.kind in ("assistant", "tool_call")]
        places.sort(key=lambda at: digest([id, at]))
        if (same := next((at for at in places if _tool_at(turns, at) in wanted), None)) is not None:
            wanted.remove(_tool_at(turns, same) or "")
            passing.append(Point(id, _start_of_turn(turns, same) + 1, "passing"))
        elif places and len(spare) < len(tools):
            spare.append(Point(id, _start_of_turn(turns, places[0]) + 1, "passing"))
    chosen.points += [*passing, *spare][: len(tools)]


def _agents_part_in(turns: Sequence[ContextTurn], at: int) -> int:
    """Return the index of what the agent did about a turn: the call behind a result, or its answer to the user."""
    at = calls_by_result(turns).get(at, at)
    return next((later for later in range(at, len(turns)) if _is_agents(turns[later])), len(turns))


def _start_of_turn(turns: Sequence[ContextTurn], at: int) -> int:
    """Return where the agent began, as a text and the calls that follow it are one answer."""
    while 0 < at < len(turns) and turns[at].kind == "tool_call" and _is_agents(turns[at - 1]):
        at -= 1
    return at


def _is_agents(turn: ContextTurn) -> bool:
    return turn.kind in ("assistant", "tool_call")


def _tool_at(turns: Sequence[ContextTurn], at: int) -> str | None:
    return tool_call_in(turns[at]).tool if at < len(turns) and turns[at].kind == "tool_call" else None


class Cut(NamedTuple):
    """A conversation as it stood at a point."""

    stored: Message
    """The message at the point, with its context."""
    before: Sequence[ContextTurn]
    replaced: Sequence[ContextTurn]
    """What the agent said or called there at the time."""
    is_the_message: bool
    """Whether that is the message itself."""


def cut_at(message: Message, position: int) -> Cut:
    """Return a message's conversation up to a position."""
    (turns, own), at = transcript_of(message), position - 1
    end = next((later for later in range(at + 1, len(turns)) if turns[later].kind != "tool_call"), len(turns))
    return Cut(message, turns[:at], turns[at:end], at == own.start)
