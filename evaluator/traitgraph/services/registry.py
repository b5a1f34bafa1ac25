"""Finds the service that an address such as `phoenix://default` stands for."""

import re

from traitgraph.services.service import TracingService
from traitgraph.settings import Environment

_ADDRESS = re.compile(r"(phoenix|langfuse|mlflow)://(.*)", re.DOTALL)


def is_service(source: object) -> bool:
    """Say whether a source or a target is a tracing service."""
    return isinstance(source, str) and bool(_ADDRESS.fullmatch(source))


def service_at(address: str, timeout: float) -> TracingService:
    """Return the service, with the server and the keys that the environment gives. Nothing is called yet."""
    # Here, so that a command which calls none does not wait for `requests`.
    from traitgraph.services.langfuse import Langfuse
    from traitgraph.services.mlflow import Mlflow
    from traitgraph.services.phoenix import Phoenix

    kind, _, name = address.partition("://")
    if kind == "langfuse":
        return Langfuse(name, Environment(), timeout)
    return (Phoenix if kind == "phoenix" else Mlflow)(name, Environment(), timeout)
