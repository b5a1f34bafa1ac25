"""Finds secrets in a text, and puts stand-ins in their place. Nothing here uses the network."""

from traitgraph.redaction.replacing import (
    name_without_secrets,
    secrets_in,
    secrets_in_value,
    value_without_secrets,
    without_secrets,
)

__all__ = ["name_without_secrets", "secrets_in", "secrets_in_value", "value_without_secrets", "without_secrets"]
