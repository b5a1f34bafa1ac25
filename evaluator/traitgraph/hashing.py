"""The one hash behind ids and fingerprints. Stored data depends on it: it must never change."""

import hashlib
import json
from functools import lru_cache
from json.encoder import encode_basestring_ascii

_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), allow_nan=False)


def digest(value: object, length: int = 16) -> str:
    """Return hex digits that identify a JSON value, whatever the order of its keys."""
    return hashlib.sha256(_as_json(value).encode()).hexdigest()[:length]


@lru_cache(maxsize=512)
def digest_of_set(items: frozenset[str] | frozenset[tuple[str, str]]) -> str:
    """Return the `digest` of some items in their order. It is remembered, as most messages have the same few sets."""
    return digest(sorted(items))


def _as_json(value: object) -> str:
    # Nearly all values are short lists of texts, which take less time to write than the encoder takes to start.
    if type(value) is list:
        try:
            return f"[{','.join(['null' if item is None else encode_basestring_ascii(item) for item in value])}]"
        except TypeError:
            pass
    return _ENCODER.encode(value)
