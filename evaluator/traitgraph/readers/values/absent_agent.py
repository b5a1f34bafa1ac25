"""Gives notice of an `--agent` that no message of the input has."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from traitgraph.message import Message, MissingReply
from traitgraph.readers.values.reading import FileRead, ReadItem, listed, quoted

_AGENTS_NAMED = 10


def noting_absent_agent(items: Iterable[ReadItem], wanted: str) -> Iterator[ReadItem]:
    """Yield the input. If it has messages but none by this agent, the last file's summary says whose they are."""
    agents: set[str | None] = set()
    held: list[FileRead] = []
    for item in items:
        yield from held
        held = [item] if isinstance(item, FileRead) else []
        if isinstance(item, Message | MissingReply) and (item.agent == wanted or len(agents) <= _AGENTS_NAMED + 1):
            agents.add(item.agent)
        if not held:
            yield item
    if held and agents and wanted not in agents:
        names = sorted(filter(None, agents))
        others = (
            f"Its agents are {listed(names, _AGENTS_NAMED)}" if names else "To name an agent, pass --set agent=NAME"
        )
        held = [
            replace(
                held[0], notices=(*held[0].notices, f"--agent {quoted(wanted)} matches nothing in the input. {others}")
            )
        ]
    yield from held
