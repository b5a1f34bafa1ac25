"""What takes a secret's place. Stored hashes rest on these texts, so they must not change.

A key keeps its public prefix and its length, and equal keys get equal stand-ins. A reference's password that is not the
reply's becomes `REDACTED_OTHER`.
"""

import base64
import hashlib
import re
from typing import Literal, NamedTuple, TypeAlias

MARK = "REDACTED"

SecretKind: TypeAlias = Literal["key", "password"]
"""A key is long and random. A password may be guessed, so its stand-in must tell nothing of it."""

_SHORTEST_KEY = 20
_HASH_CHARACTERS = 6
_PUBLIC_PREFIX = re.compile(
    r"eyJ[\w-]{10,200}\.eyJ|https://[\w.-]+/(?:[a-z]+/)?|A[KS]IA|AIza|SG\.|ya29\.|GOCSPX-"
    r"|[a-z]{2,6}[_-](?:(?:ant|(?:api|admin|oat|ort)\d*|proj|svcacct|live|test|pat|or|lf|v\d)[_-])*"
)
# What others' patterns know a key by, and the line breaks of a private key, whether JSON has escaped them or not.
_PUBLIC_INSIDE = re.compile(r"\s|\\+[nrt]|\.|T3BlbkFJ|(?<=[\w-]{93})AA\Z")
_LINE_BREAK = re.compile(r"\s|\\+[nrt]")


class Found(NamedTuple):
    """Where a secret lies in a text."""

    start: int
    end: int
    kind: SecretKind


def stand_in(secret: str, kind: SecretKind) -> str:
    """Return the text that replaces a secret.

    A key keeps its public prefix and its length, and gets a few characters of a hash, so that equal keys stay equal.
    """
    if kind == "password" or len(secret) < _SHORTEST_KEY:
        return MARK
    digest = hashlib.sha256(_LINE_BREAK.sub("", secret).encode(errors="replace")).digest()
    label = MARK + base64.b32encode(digest).decode()[:_HASH_CHARACTERS]
    public = _PUBLIC_PREFIX.match(secret)
    start = (public[0] if public and public.end() + len(label) <= len(secret) else "") + label
    rest = ["X"] * len(secret)
    for kept in _PUBLIC_INSIDE.finditer(secret, len(start)):
        rest[kept.start() : kept.end()] = kept[0]
    return start + "".join(rest[len(start) :])
