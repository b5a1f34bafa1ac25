"""Replaces the secrets that the scanner, their shapes and their names give away."""

import re
from collections.abc import Mapping
from typing import TypeVar

from traitgraph.hashing import digest
from traitgraph.redaction.named import is_secret, kind_named, looks_random, named_secrets
from traitgraph.redaction.scanner import could_hold_a_key, scanned_keys
from traitgraph.redaction.shapes import shaped_secrets
from traitgraph.redaction.stand_ins import MARK, Found, stand_in

_Value = TypeVar("_Value")

# What would glue a secret to its neighbour: JSON's escaped line breaks and quotes, a terminal's colours, and NUL.
_GLUE = re.compile(r"(?:\x1b|\\u001[bB])\[[0-9;]*[mK]|\\{1,8}(?:[nrt]|u20[0-9a-f]{2})|\0")
# Most ids and names. A key is longer, and a password is known only by what stands beside it.
_SHORT_WORD = re.compile(r"[\w-]{0,15}")


def without_secrets(text: str) -> str:
    """Return the text with a stand-in for each secret, or the very same object if it holds none.

    The result depends on the text alone, and a stand-in is never replaced again.
    """
    return redact(text)[0]


def secrets_in(text: str) -> Mapping[str, str]:
    """Return each secret in the text with its stand-in.

    A password can be an ordinary word, which `without_secrets` replaces only where it is given as a password.
    """
    return redact(text)[1]


def name_without_secrets(name: str) -> str:
    """Return an id or a name without its secrets. Names that differ only in a password stay distinct."""
    clean, secrets = redact(name)
    return f"{clean}~{digest(name, 8)}" if MARK in secrets.values() else clean


def value_without_secrets(name: str, value: _Value) -> _Value | str:
    """Return the value of a column or key without its secrets. Under a name such as `password`, all of it is one."""
    if whole := _whole_secret(name, value):
        return whole[str(value)]
    return without_secrets(value) if isinstance(value, str) else value


def secrets_in_value(name: str, value: object) -> Mapping[str, str]:
    """Return each secret that `value_without_secrets` replaces, with its stand-in."""
    return _whole_secret(name, value) or (secrets_in(value) if isinstance(value, str) else {})


def _whole_secret(name: str, value: object) -> dict[str, str]:
    if not (kind := kind_named(name)) or isinstance(value, bool):
        return {}
    text = str(value)
    return {text: stand_in(text, kind)} if MARK not in text and is_secret(text, kind) else {}


def redact(text: str) -> tuple[str, dict[str, str]]:
    """Return the text without its secrets, and those secrets with their stand-ins."""
    secrets: dict[str, str] = {}
    # A password's stand-in can be shorter, which may bring a key near enough to its name to be found.
    while places := _places(text):
        parts, done = [], 0
        for start, end, kind in places:
            secret = text[start:end]
            parts += [text[done:start], secrets.setdefault(secret, stand_in(secret, kind))]
            done = end
        text = "".join([*parts, text[done:]])
    return text, secrets


def _places(text: str) -> list[Found]:
    """Return where the secrets are, in order and without overlaps."""
    if _SHORT_WORD.fullmatch(text):
        return []
    if "\\" in text or "\x1b" in text or "\0" in text:
        text = _GLUE.sub(lambda glue: ("\n" if glue[0][-1] in "nr" else " ") * len(glue[0]), text)
    found = [*scanned_keys(text), *shaped_secrets(text, "key")] if could_hold_a_key(text) else []
    found += [*shaped_secrets(text, "password"), *named_secrets(text)]
    if not (found := [place for place in found if MARK not in text[place.start : place.end]]):
        return []
    # A secret that is named once may be repeated without its name.
    for secret, kind in dict.fromkeys((text[place.start : place.end], place.kind) for place in found[:100]):
        if looks_random(secret):
            again = re.finditer(rf"{re.escape(secret)}(?![A-Za-z0-9])", text)
            found += [Found(*match.span(), kind) for match in again]
    places: list[Found] = []
    for place in sorted(found, key=lambda place: (place.start, -place.end, place.kind)):
        if not places or place.start >= places[-1].end:
            places.append(place)
        elif place.end > places[-1].end:
            places[-1] = places[-1]._replace(end=place.end)
    return places
