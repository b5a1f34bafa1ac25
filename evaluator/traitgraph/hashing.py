"""The one hash behind ids and fingerprints. Stored data depends on it: it must never change."""

import hashlib
import json


def digest(value: object, length: int = 16) -> str:
    """Return hex digits that identify a JSON value, whatever the order of its keys."""
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), allow_nan=False)
    return hashlib.sha256(text.encode()).hexdigest()[:length]
