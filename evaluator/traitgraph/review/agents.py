"""Finds the agents that a typed name stands for."""

from traitgraph.errors import InputError, did_you_mean
from traitgraph.store.messages import busiest_agents, has_agent
from traitgraph.store.reading.searching import folded_text
from traitgraph_graph.store import Store


def agents_meant_by(store: Store, typed: str) -> list[str]:
    """Return the agent of this name, else those called so in any letter case, else those whose names hold it."""
    if has_agent(store, typed):
        return [typed]
    wanted, names = folded_text(typed), {name: folded_text(name) for name in busiest_agents(store)}
    same = [name for name, folded in names.items() if folded == wanted]
    if found := same or [name for name, folded in names.items() if wanted in folded]:
        return found
    raise InputError(f'no agent is named "{typed}".{did_you_mean(typed, names)}')


def agent_meant_by(store: Store, typed: str) -> str:
    """Return the one agent that a typed name stands for. It is an error if there are several."""
    first, *others = agents_meant_by(store, typed)
    if others:
        raise InputError(
            f'"{typed}" could be any of several agents: {", ".join([first, *others[:4]])}. Give more of it.'
        )
    return first
