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


def ways_to_find(phrase: str) -> dict[str, object]:
    """Return a folded phrase as the server looks for it in a decomposed, lower-case text.

    The `pattern` decides. A text with no accent can match it only if it holds all the `pieces`.
    """
    pattern = "".join(_ALIKE.get(each, rf"\x{{{ord(each):x}}}\p{{M}}*") for each in phrase)
    # Other scripts have marks that are no accents, such as vowel signs.
    pieces = re.split("[ ']", phrase) if phrase.isascii() else []
    return {"folded": phrase, "pieces": pieces, "pattern": f"(?s).*?{pattern}.*"}
