"""The agents that a replay asks, and what each is sent."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.replay.chat import ChatMessages, as_chat, as_tools
from traitgraph.replay.function_target import FunctionTarget, function_named
from traitgraph.replay.points import Cut
from traitgraph.settings import Environment, revealed
from traitgraph.store.replays import AgentTurn, Side
from traitgraph.transcript import transcript_of

NamedTarget: TypeAlias = str | Callable[..., object]
"""A function, its name as `MODULE:FUNCTION`, or the address of a chat endpoint."""


class Target(Protocol):
    """Something that gives an agent's next turn."""

    name: str
    version: str
    takes_tools: bool

    def ask(self, messages: ChatMessages, tools: object, timeout: float, /) -> AgentTurn: ...


@dataclass(frozen=True)
class AskedAgent:
    """One side of a replay: a target, with the system prompt and the tools that the user has given it."""

    target: Target
    system: str | None = None
    tools: list[dict[str, Any]] | None = None
    prefers_stored_tools: bool = False

    @property
    def version(self) -> str:
        """A hash of all that is known to shape its answers."""
        return digest([self.target.version, self.system, self.tools if self.target.takes_tools else None])

    def ask(self, cut: Cut, timeout: float) -> AgentTurn:
        """Return its turn at this point."""
        system = self.system or (cut.stored.context.system if cut.stored.context else None)
        return self.target.ask(as_chat(system, cut.before), self._tools_at(cut), timeout)

    def check_tools(self, cut: Cut) -> None:
        """Raise an error if it would have to answer without the tools that the conversation used."""
        uses_tools = any(turn.is_tool for turn in transcript_of(cut.stored).turns)
        if self.target.takes_tools and uses_tools and not self._tools_at(cut):
            raise InputError(
                f"the conversation of {cut.stored.id[:10]} used tools, and its log has no definitions of them. Without "
                f"those, {self.target.name} could call none. Give them with --tools FILE."
            )

    def _tools_at(self, cut: Cut) -> list[dict[str, Any]] | None:
        written = cut.stored.context and cut.stored.context.tool_definitions
        try:
            stored = as_tools(json.loads(written)) if written else None
        except ValueError:
            stored = None
        return (stored or self.tools) if self.prefers_stored_tools else (self.tools or stored)


def agents_for(
    target: NamedTarget,
    control: NamedTarget | None,
    *,
    system: str | Path | None,
    tools: str | Path | None,
    folder: Path,
    environment: Environment,
) -> dict[Side, AskedAgent]:
    """Return the agents by side. The control is the old agent, so it keeps the stored system prompt and tools."""
    key, prompt, given = revealed(environment.traitgraph_target_key), _text_of("--system", system), _tools_in(tools)
    agents: dict[Side, AskedAgent] = {"target": AskedAgent(_target(target, key, folder), prompt, given)}
    if control is not None:
        is_beside = isinstance(control, str) and isinstance(target, str) and _origin(control) == _origin(target)
        key = revealed(environment.traitgraph_control_key) or (key if is_beside else None)
        agents["control"] = AskedAgent(_target(control, key, folder), None, given, prefers_stored_tools=True)
    if given and not any(each.target.takes_tools for each in agents.values()):
        raise InputError("--tools is for an endpoint. A function brings its own.")
    return agents


def _target(named: NamedTarget, key: str | None, folder: Path) -> Target:
    if callable(named):
        return FunctionTarget(named)
    if "://" in named:
        # Here, so that no other command waits for `requests`.
        from traitgraph.replay.endpoint_target import EndpointTarget

        return EndpointTarget(named, key)
    module, _, function = named.partition(":")
    if not (module and function[:1].isidentifier()):
        raise InputError(f'"{named}" is neither MODULE:FUNCTION, such as app:reply, nor an address with http(s)://.')
    return function_named(named, folder)


def _origin(named: str) -> tuple[str, str]:
    return named.partition(":")[0], named.partition("://")[2].partition("/")[0].partition("#")[0]


def _text_of(flag: str, file: str | Path | None) -> str | None:
    if file is None:
        return None
    try:
        text = Path(file).expanduser().read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{flag}: the file cannot be read as UTF-8 text: {error}.") from None
    if not text or "\0" in text:
        raise InputError(f"{flag}: {file} is empty, or is not UTF-8 text.")
    return text


def _tools_in(file: str | Path | None) -> list[dict[str, Any]] | None:
    if (text := _text_of("--tools", file)) is None:
        return None
    try:
        written = json.loads(text)
    except ValueError as error:
        raise InputError(f"--tools: {file} is not JSON: {error}.") from None
    if tools := as_tools(written.get("tools", [written]) if isinstance(written, dict) else written):
        return tools
    raise InputError(f"--tools: {file} defines no tool. It should hold a list, as a request's `tools` does.")
