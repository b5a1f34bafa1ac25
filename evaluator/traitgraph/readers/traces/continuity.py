"""Tells which earlier call a request continues, from the history that it repeats."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from traitgraph.readers.chats.turns import Turn
from traitgraph.readers.traces.model_call import ModelCall
from traitgraph.readers.values.json_values import parsed

_SORTING_KEYS = json.JSONEncoder(sort_keys=True)


class HistoryKeys(NamedTuple):
    """Hashes of a conversation up to one of the assistant's turns, from the most exact to the least."""

    with_results: int
    with_prompts: int
    """Applications often leave tools out of the history that they send."""
    turn_alone: int
    """They also shorten it."""


def keys_after(call: ModelCall) -> HistoryKeys:
    """Return the keys by which a later request that repeats this call's output is known."""
    return _keys(call.request, "".join(call.replies[:1]), [turn.text for turn in call.calls])


def split_request(request: Sequence[Turn]) -> tuple[HistoryKeys | None, Sequence[Turn]]:
    """Return the keys of the history that a request repeats, if it repeats any, and the turns that are new."""
    last = next((at for at in reversed(range(len(request))) if request[at].role == "assistant"), None)
    if last is None:
        return None, request
    turn = request[last]
    after = [later for later in request[last + 1 :] if not later.is_hosted]
    calls = [later.text for later in after if later.role == "tool_call"]
    return _keys(request[:last], turn.text, calls), [later for later in after if later.role != "tool_call"]


def _keys(before: Sequence[Turn], text: str, calls: Sequence[str]) -> HistoryKeys:
    # These keys never leave the process, so Python's own hash will do, and a text that comes again has it already.
    # History may lose the text that came with a call, and spell its arguments another way.
    alone = hash(tuple(map(_canonical, calls)) or text.strip())
    prompts = hash((alone, *[turn.text.strip() for turn in before if turn.role == "user"]))
    results = hash((prompts, *[turn.text for turn in before if turn.role == "tool_result"]))
    return HistoryKeys(results, prompts, alone)


@lru_cache(maxsize=16)
def _canonical(call: str) -> str:
    name, _, arguments = call.partition(" ")
    return f"{name} {_SORTING_KEYS.encode(parsed(arguments) or None)}"
