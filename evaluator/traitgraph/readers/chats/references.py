"""Finds the reference: the answer that was expected."""

from collections.abc import Iterable, Mapping

from traitgraph.readers.values import storable
from traitgraph.readers.values.json_values import reach

_USUAL_NAMES = (
    "expectedoutput",
    "groundtruth",
    "reference",
    "expectedanswer",
    "expectedresponse",
    "referenceanswer",
    "referenceoutput",
)


def usual_reference_key(keys: Iterable[object]) -> str | None:
    """Return the key or column that has a usual name for a reference, with or without an export's prefix."""
    short = (key for key in keys if isinstance(key, str) and len(key) < 40)
    named = {storable.plain(key.removeprefix(storable.META_PREFIX)): key for key in short}
    return next((named[name] for name in _USUAL_NAMES if name in named), None)


def reference_in(record: Mapping[str, object], mapping: Mapping[str, str]) -> str | None:
    """Return the reference under the record's mapped key, or else under one with a usual name."""
    key = mapping.get("reference", usual_reference_key(record))
    return reference_text(reach(record, key)) if key else None


def reference_text(value: object) -> str | None:
    """Return a reference as text. Several acceptable answers stay a JSON list, and so does an empty one."""
    if isinstance(value, list | tuple) and len(value) == 1:
        return storable.trimmed(value[0])
    return storable.trimmed(value)
