"""Finds secrets in a text, and puts stand-ins in their place. Nothing here uses the network."""

from traitgraph.redaction.named import kind_named
from traitgraph.redaction.replacing import (
    name_without_secrets,
    redact,
    secrets_in,
    secrets_in_value,
    value_without_secrets,
    without_secrets,
)
from traitgraph.redaction.stand_ins import MARK

__all__ = [
    "MARK",
    "kind_named",
    "name_without_secrets",
    "redact",
    "secrets_in",
    "secrets_in_value",
    "value_without_secrets",
    "without_secrets",
]
