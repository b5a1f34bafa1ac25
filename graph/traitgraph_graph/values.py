"""The driver's values as ordinary Python ones."""

from typing import Any

from neo4j.graph import Node, Path, Relationship
from neo4j.time import Date, DateTime, Duration, Time


def plain(value: Any) -> Any:
    """Return a value from the driver as an ordinary Python one.

    Nodes and relationships become their properties, paths lists of those, and times `datetime` objects.
    """
    match value:
        case str() | int() | float() | None:
            return value
        case DateTime() | Date() | Time():
            return value.to_native()
        case Duration():
            return value.iso_format()
        case Node() | Relationship() | dict():
            return {key: plain(item) for key, item in value.items()}
        case Path():
            steps = [step for pair in zip(value.relationships, value.nodes[1:], strict=True) for step in pair]
            return plain([value.start_node, *steps])
        case list() | tuple():
            return [plain(item) for item in value]
    return value
