"""Finds secrets by the name that they are given: `DB_PASSWORD=...`, `"api_key": "..."`, `Authorization: ...`.

The name alone is not enough, since code and prose use it too: `password = input()`, `token: str`, `API_KEY=$KEY`.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from traitgraph.redaction.stand_ins import Found, SecretKind

_ENDINGS = r"base|value|prod|production|dev|staging|test|live|old|new|\d+"
_PASSWORD_NAME = re.compile(
    r"pass(?:word|wd|phrase|code)$|(?:^|_)pwd$|(?:db|sql|smtp|mail|redis|admin|user|root|ftp|auth)_?pass$"
)
_KEY_NAME = re.compile(
    r"(?:secret|token|credentials?|authorization|cookie)$|(?:^|_)auth$"
    r"|(?:api|secret|private|access|account|signing|encryption|master|auth|app|subscription|service|role)_?key$"
)
_HARMLESS_NAME = re.compile(
    r"(?:^|_)(?:page|next|continuation|cursor|sync|idempotency|public|publishable|cache|primary|foreign|sort|partition"
    r"|eos|bos|pad|unk|sep|cls|mask|stop|first|per|max|min|num|is|has|use|gpg)_"
)

_SEPARATOR = r"""\\*["'`*\]]{0,2}[ \t]*(?::=|=>|=(?!=)|:(?!:))(?:\*\*(?= ))?[ \t]*|[ ](?:is:?[ ])?"""
# Kubernetes and the clouds list a variable as a name and a value.
_THEN_ITS_VALUE = r"""\\*["']?,?\s{1,40}\\*["']?value\\*["']?: *|\\*",\\*"value\\*":"""
# In lower case. It begins at the telling word, since that can be searched for much faster than a whole name.
_TELLING_WORD = re.compile(
    rf"(?:pass(?:word|wd|phrase|code)?|pwd|secret|token|key|credentials?|auth(?:orization)?|cookie)"
    rf"(?:_?(?:{_ENDINGS}))?(?P<separator>{_THEN_ITS_VALUE}|{_SEPARATOR})"
)
_NAME = re.compile(r"(?<![\w-])[\w-]*\Z", re.ASCII)
_SCHEME = r"(?:(?P<scheme>(?i:bearer|basic|token|bot|apikey)) +)?"
_QUOTED = re.compile(rf"""(?P<quote>\\*+["'`]){_SCHEME}(?P<value>(?![\s),;+.])(?:\\.|[^\n\\]){{1,4000}}?)(?P=quote)""")
_BARE = re.compile(rf"""(?:\\*["'`])?{_SCHEME}(?P<value>[^\s"'`\\\u2000-\uffff]{{1,4000}})""")
_NEXT_SETTING = re.compile(r"[&;,](?:[\w.-]+=|\Z)")
_NEXT_COMMAND = re.compile(r";(?=\Z|export\Z|[\w.-]+=)|&&")
_LOOKS_UP = re.compile(r"[(\[)\]][,;]?\Z|\A[{\[]|(?i:\.\w*(?:env|password|secret|token|key))")
_MORE_WORDS = re.compile(r" +[A-Za-z]")
_COOKIE = re.compile(r"""[\w.-]+=([^\s;"'\\]+)(?:; ?)?""")
_LINE_END = re.compile(r"""[ \t]*(?:[\r\n#]|\\*["'`]|\Z)""")

_PLACEHOLDER = re.compile(
    r"(?-i:\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]+)*\d?|env:\w+))|\$[{(].*|%\w+%|%s|%\(.*|\{.*\}|\{\{.*|<.*>|<[a-z_-]+|\[.*\]|[\W_]*|(?P<same>.)(?P=same)+|.*(?:\.\.\.|…|\*\*\*|xxxx).*"
    r"|(?:.*[\W_])?(?:your|placeholder|example|dummy|here|insert|replace)(?:[\W_].*)?|your.*"
    r"|(?:(?:my|the|new|old|db|user)[_ -]?)?(?:pass(?:word|wd)?|pwd?|(?:api[_ -]?)?key|token)"
    r"|none|null|nil|true|false|yes|no|undefined|empty|unset|required|optional|hidden|masked|string|str|text|boolean"
    r"|number|varchar|missing|invalid|incorrect|unknown|changed|updated|expired|todo|n/a|-----BEGIN.*",
    re.IGNORECASE,
)
_IDENTIFIER = r"(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+|_)++\d{0,3}"
_CODE = re.compile(
    # A call or a subscript; an attribute; an expression in brackets.
    rf"[&*!@:]?(?:[A-Za-z_]\w*(?:\??\.|->|::))*(?:{_IDENTIFIER}|(?<=\.)\w+)(?:\(|\[|<[A-Za-z]|\)[.,;:)]).*"
    r"|[A-Za-z_]\w*\([\w.]*\)"
    rf"|(?:_?[a-z]|{_IDENTIFIER})(?:(?:\??\.|->|::){_IDENTIFIER})+[!)\]}}:]*|[(\[{{].*"
)
_VARIABLE = re.compile(r"(?i:\w*(?:pass(?:word|wd)|pwd|secret|token|key)_?\d?)|_*[A-Za-z]+(?:_[A-Za-z]+)+\d?")
_PATH = re.compile(r"(?:~|\.{0,2})(?:/[a-z0-9_.-]+)(?:/[\w.-]+)*/?|/Users/.*|[A-Z]:|\w+://.*|arn:.*")
_SENTENCE = re.compile(r"(?i:\b(?:password|is|are|must|should|the|not|be|of|to|an?|or)\b)|^[A-Z][^\d]*$")
_SLUG = re.compile(r"[A-Za-z]*\d{0,5}(?:[-_./][a-z]*\d{0,5})+")
_WORDS = re.compile(r"(?:[A-Z]?[a-z]+[_.-]|[A-Z]+[_.-]|[A-Z]?[a-z]{2,}(?=[A-Z]))*+(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,14})")


@lru_cache(maxsize=4096)
def kind_named(name: str) -> SecretKind | None:
    """Return the kind of secret that a variable, key or column of this name would hold, if any."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", "_", name).lower().strip("_")
    words = re.sub(rf"_?(?<![a-z])(?:{_ENDINGS})$|\d+$", "", words)
    if _HARMLESS_NAME.search(words):
        return None
    if _PASSWORD_NAME.search(words):
        return "password"
    return "key" if _KEY_NAME.search(words) or (name.isupper() and words.endswith("_key")) else None


def is_placeholder(value: str) -> bool:
    """Return whether the value only shows where a secret would go, as `$TOKEN` and `<your key>` do."""
    return bool(_PLACEHOLDER.fullmatch(value))


def looks_random(value: str) -> bool:
    """Return whether the value is neither words, a number nor a row of the same few characters."""
    return len(value) >= 8 and len(set(value[-16:])) > 4 and not (_WORDS.fullmatch(value) or value.isdecimal())


def is_secret(value: str, kind: SecretKind) -> bool:
    """Return whether a value that is surely data, and has a secret's name, is a secret."""
    if len(value) < 4 or is_placeholder(value) or _PATH.fullmatch(value):
        return False
    if " " in value:
        return kind == "password" and not _SENTENCE.search(value)
    return kind == "password" or (value.isascii() and looks_random(value) and not _SLUG.fullmatch(value))


def named_secrets(text: str) -> Iterator[Found]:
    """Yield the place of each value that has a secret's name, and is neither code nor a placeholder."""
    done = 0
    # Lowering ASCII alone keeps every offset.
    for word in _TELLING_WORD.finditer(text.encode("ascii", "replace").lower().decode()):
        name_end = word.start("separator")
        name = _NAME.search(text, max(0, name_end - 80), name_end) if name_end >= done else None
        if name and (kind := kind_named(name[0])):
            for found in _secrets_after(name, word["separator"], word.end(), kind):
                done = found.end
                yield found


def _secrets_after(name: re.Match[str], separator: str, start: int, kind: SecretKind) -> Iterator[Found]:
    text = name.string
    is_prose = separator.strip() in ("is", "is:")
    if (separator == " " and not _is_argument(name, start)) or (is_prose and name[0].lower() == "token"):
        return
    if name[0].lower().endswith("cookie"):
        start += len(text[start : start + 4]) - len(text[start : start + 4].lstrip("\\\"'"))
        while cookie := _COOKIE.match(text, start):
            start = cookie.end()
            if len(cookie[1]) >= 16 and is_secret(cookie[1], "key"):
                yield Found(*cookie.span(1), "key")
        return
    quoted = _QUOTED.match(text, start)
    if not (match := quoted or _BARE.match(text, start)) or (not quoted and text[start : start + 2] in ('""', "''")):
        return
    value, start = match["value"], match.start("value")
    is_login = (match["scheme"] or "").lower() == "basic" and not value.lower().startswith("auth")
    kind = "password" if is_login else kind
    # A name in capitals with `=` is an environment variable, whose value is data however plain it looks.
    is_variable = name[0].isupper() and separator == "="
    if not quoted:
        if _CODE.fullmatch(value.rstrip(",;")) and (not is_variable or _LOOKS_UP.search(value)):
            return
        value = (_NEXT_SETTING if not is_variable or not _starts_a_line(name) else _NEXT_COMMAND).split(value)[0]
        value = value if is_variable and _LINE_END.match(text, match.end()) else value.rstrip(".,;:)]}>")
        if not is_variable and not is_login and not _is_data(value, name, separator, start + len(value)):
            return
    if is_prose and not (re.search(r"\d", value) and re.search(r"[A-Za-z]", value) and looks_random(value + "  ")):
        return
    is_plain_key = is_variable and len(value) >= (16 if value.isdecimal() else 8) and kind_named(name[0].lower())
    if is_secret(value, kind):
        yield Found(start, start + len(value), "password" if _WORDS.fullmatch(value) else kind)
    elif is_plain_key and " " not in value and is_secret(value, "password"):
        yield Found(start, start + len(value), "password")


def _before_on_its_line(name: re.Match[str]) -> str:
    return name.string[max(0, name.start() - 80) : name.start()].rpartition("\n")[2]


def _starts_a_line(name: re.Match[str]) -> bool:
    return _before_on_its_line(name).strip() in ("", "export")


def _is_argument(name: re.Match[str], start: int) -> bool:
    """Return whether what follows a name after only a space is its value: in a flag, a Dockerfile or SQL."""
    is_sql = name[0] == "PASSWORD" and name.string.startswith("'", start)
    return name[0].startswith("--") or is_sql or _before_on_its_line(name).endswith("ENV ")


def _is_data(value: str, name: re.Match[str], separator: str, end: int) -> bool:
    """Return whether a value without quotes is data, and not a variable, a type or the next word of a sentence."""
    text = name.string
    if _VARIABLE.fullmatch(value) or (value.isdecimal() and _MORE_WORDS.match(text, end)):
        return False
    if not _WORDS.fullmatch(value):
        return len(value) >= 6 and not re.fullmatch(r"\d+[-+]\d*|\W*[A-Za-z][a-z]*(?:/[a-z]+)?[*?:]*", value)
    before = _before_on_its_line(name)
    if separator == "=" and (before.endswith(("?", "&", ";")) or name[0].startswith("--")):
        return True
    # A line of YAML or of a properties file, with nothing else on it.
    is_setting = separator.rstrip() in (":", "=") and re.fullmatch(r"[\s-]*(?:\w+\.)*", before)
    return bool(is_setting and _LINE_END.match(text, end) and value.islower() and not name[0].istitle())
