"""Where a judge's calls would go, as far as a plan shows it and a store remembers it."""

from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from traitgraph.web_address import host_of


@dataclass(frozen=True, kw_only=True)
class Destination:
    """The server that a kind of judge would call today."""

    host: str
    """With its port, if the address has one. Never with a user or a password."""
    variable: str | None = None
    """The one that holds the address. `None` where the user has chosen a cloud or made the client."""
    is_default: bool = False
    """Whether the variable is not set."""


def destination_at(address: str | None, default: str, variable: str | None) -> Destination | None:
    """Return where an address leads, or else the default. One that cannot be called leads nowhere."""
    with suppress(ValueError):
        if host := host_of((address or default).strip()):
            return Destination(host=host, variable=variable, is_default=not address)
    return None


def same_machine(host: str, other: str) -> bool:
    """Say whether two hosts differ in their ports at most."""
    return urlsplit(f"//{host}").hostname == urlsplit(f"//{other}").hostname
