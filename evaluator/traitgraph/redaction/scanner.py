"""Finds the keys of some hundreds of providers, with Kingfisher's rules.

Only its offline `Scanner` is used: its validation would send each key to its issuer.
"""

import os
import re
import string
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from traitgraph.redaction.stand_ins import Found

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_KEY_CHARACTERS = (string.ascii_letters + string.digits + "_-+/=.~").encode()
_AS_DASHES = bytes(ord("-" if byte in _KEY_CHARACTERS else " ") for byte in range(256))
_SHORTEST = b"-" * 16
_LONG_WORD = re.compile(_SHORTEST + b"+")
_NO_PLAIN_WORD = re.compile(rb"[0-9][A-Za-z]|[A-Za-z][0-9]|[a-z][A-Z]|[A-Z]{8}|[0-9]{12}|[a-z]{15}")
# The rules want a quote or a space after a key, but in prose a comma, a bracket or a full stop follows it.
_PUNCTUATION_AFTER_KEY = re.compile(rb"[,)\]}<>!?*&|#.](?<=[\w=+/-]{16}.)(?:(?<!\.)|(?![\w-]))")
_ONE_WORD = re.compile(rb"[^\s\"'@;]+")
# Ids and public keys are no secrets. Of a URL or a login, `patterns` replaces only the password.
_RULES_LEFT_OUT = re.compile(r"-id\b|-pub(?:lic)?-|credential-uri|curl-auth|connection-string")


def could_hold_a_key(text: str) -> bool:
    """Return whether the text has a long word that is no plain one. Few have, and the rest need no scanner."""
    data = text.encode("ascii", "replace")
    dashes = data.translate(_AS_DASHES)
    return _SHORTEST in dashes and any(
        _NO_PLAIN_WORD.search(data, *word.span()) for word in _LONG_WORD.finditer(dashes)
    )


def scanned_keys(text: str) -> Iterator[Found]:
    """Yield the place of each key that the scanner knows."""
    # One byte for each character, so that the scanner's offsets are the text's.
    data = text.encode("ascii", "replace")
    for finding in loaded_scanner().scan(_PUNCTUATION_AFTER_KEY.sub(b" ", data)):
        start, end = finding.location["start_offset"], finding.location["end_offset"]
        # Some rules take in the backslash that escapes a closing quote.
        end = start + len(data[start:end].rstrip(b"\\"))
        if finding.visible and _ONE_WORD.fullmatch(data, start, end) and not _RULES_LEFT_OUT.search(finding.rule_id):
            yield Found(start, end, "password" if "password" in finding.rule_id else "key")


@cache
def loaded_scanner() -> "Scanner":
    """Return the scanner. Its rules take seconds to compile, so they are kept in the user's cache."""
    from kingfisher_sdk import Rules, Scanner

    folder = os.environ.get("TRAITGRAPH_CACHE") or platformdirs.user_cache_path("traitgraph")
    return Scanner(Rules(cache_dir=Path(folder, "secret-rules")))
