"""Turns a search into patterns that pass over letter case, accents, kinds of quotation mark and line breaks."""

import re
import unicodedata

_PHRASE = re.compile(r'"([^"]*)"?|([^\s"]+)')
_PLAIN_MARKS = str.maketrans("‘’“”„ς", '\'\'"""σ')
_ALIKE = {" ": r"[\s\p{Z}]+", "'": "['‘’]", "σ": r"[σς]\p{M}*"}


def folded_text(text: str) -> str:
    """Return a text as a search compares it: in lower case, without accents, curly quotes or runs of spaces."""
    bare = (each for each in unicodedata.normalize("NFKD", text) if not unicodedata.category(each).startswith("M"))
    return " ".join("".join(bare).lower().translate(_PLAIN_MARKS).split())


def phrases_in(search: str) -> list[str]:
    """Return a search's words and its phrases in quotation marks, folded."""
    return [found for quoted, word in _PHRASE.findall(folded_text(search)) if (found := quoted.strip() or word)]


def pattern_for(phrase: str) -> str:
    """Return the server's regular expression that finds a folded phrase in a decomposed, lower-case text."""
    return "(?s).*?" + "".join(_ALIKE.get(each, rf"\x{{{ord(each):x}}}\p{{M}}*") for each in phrase) + ".*"
