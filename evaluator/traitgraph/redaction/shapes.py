"""Finds secrets by their shape, where the scanner wants more: a key of an unusual length, or one that stands alone."""

import re
from collections.abc import Iterator

from traitgraph.redaction.named import is_placeholder, looks_random
from traitgraph.redaction.stand_ins import Found, SecretKind

_BASE64 = r"[A-Za-z0-9+/=]"
_PREFIXES = (
    *("sk-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
    *("glpat-", "xoxb-", "xoxp-", "xoxa-", "xapp-", "hf_", "gsk_", "xai-", "npm_", "AIza", "GOCSPX-", "ya29."),
)
_START = r"(?<![A-Za-z0-9])"

# Each shape: the texts of which one must be there, the pattern with the secret as its groups, and the secret's kind.
_SHAPES: tuple[tuple[tuple[str, ...], str, SecretKind], ...] = (
    (
        _PREFIXES,
        rf"{_START}((?:{'|'.join(map(re.escape, _PREFIXES))})(?=[\w-]{{0,60}}[A-Za-z0-9]{{12}})[\w-]{{20,}})",
        "key",
    ),
    (
        ("AKIA", "ASIA"),
        rf"{_START}(A[KS]IA[A-Z0-9]{{16}})\b(?:[\s\"',:|]{{1,6}}({_BASE64}{{40}})(?!{_BASE64}))?",
        "key",
    ),
    (("eyJ",), r"(?<![\w-])(eyJ[\w-]{10,}\.eyJ[\w-]{5,}\.[\w-]{10,})", "key"),
    (("Bearer ", "bearer "), r"\b[Bb]earer +([\w.~+/-]{15,}[\w=]=*)", "key"),
    (
        # Up to its last line or, where a command printed only its start, for as long as full lines follow.
        ("PRIVATE KEY",),
        rf"(?s)-----BEGIN[ A-Z0-9]*PRIVATE KEY(?: BLOCK)?-----(?:(?!-----END).){{0,200}}?({_BASE64}{{32,}}+"
        rf"(?:(?:(?!-----).){{0,20000}}?(?=\s{{0,20}}-----END)|(?:.{{1,24}}?{_BASE64}{{40,}}+)*(?:\n+{_BASE64}{{16,}})?))",
        "key",
    ),
    (("://",), r"://[^\s:/@\"'`]{0,128}:(?!\d+[/?#])(?!/)([^\s\"'`\\]{1,256})@(?=[\w\[$({<])", "password"),
    (("machine ",), r"\bmachine \S+\s+login \S+\s+password (\S{4,})", "password"),
    (("assword |",), r"(?m)^\| *[Pp]assword \| *`?((?=[^\s|]*\d)(?=[^\s|]*[A-Za-z])[^\s|`(]{8,})`? *\|", "password"),
    (
        ("curl ",),
        r"\bcurl (?:[^\n|;]|\\\n){0,500}?(?<= )(?:-u|--user)[ =]?\\*[\"']?[^\s:\"']+:([^\s\"'\\]+)",
        "password",
    ),
    (
        ("mysql", "sshpass"),
        r"\bmysql\w* [^\n|;]{0,200}?(?<= )-p[\"']?([^\s\"'\\]{4,})|\bsshpass -p ?[\"']?([^\s\"'\\]+)",
        "password",
    ),
    (("Signature=", "sig="), r"[?&](?:X-\w+-Signature|sig)=([\w%+/=-]{32,})", "key"),
    (("assword>",), r"<\w*[Pp]assword>([^\s<]{4,})</", "password"),
)
_COMPILED = [(signs, re.compile(pattern, re.ASCII), kind) for signs, pattern, kind in _SHAPES]


def shaped_secrets(text: str, wanted: SecretKind) -> Iterator[Found]:
    """Yield the place of each key with a well-known shape, or of each password in a URL or a command."""
    for signs, pattern, kind in _COMPILED:
        for match in pattern.finditer(text) if kind == wanted and any(map(text.__contains__, signs)) else ():
            for group, value in enumerate(match.groups(), 1):
                if value and (looks_random(value) if kind == "key" else not is_placeholder(value)):
                    yield Found(*match.span(group), kind)
