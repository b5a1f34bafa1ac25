"""Where a Neo4j server is, and how to sign in."""

import re
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Address:
    """The URI and database of a Neo4j server, and the user to sign in as."""

    uri: str
    username: str = "neo4j"
    password: str | None = field(default=None, repr=False)
    database: str | None = None

    def __str__(self) -> str:
        """Return the URI, without a password that someone put in it."""
        return re.sub(r"//.*@", "//", self.uri)
