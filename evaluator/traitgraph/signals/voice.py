"""Separates a writer's own words from the code and quotations among them.

What is taken out is overwritten, not removed, so every position still points into the original text.
"""

import re

BLANK = "\0"

# Each pattern comes with a substring that it needs: looking for that is far quicker than running the pattern.
_FENCE = re.compile(r"^[ \t]*+(?:(`{3,}+)[^`\n]*+$|(~{3,}+)).*?(?:^[ \t]*+(?:\1|\2)[`~]*+[ \t\r]*+$|\Z)", re.M | re.S)
_CODE = (
    ("```", _FENCE),
    ("~~~", _FENCE),
    ("\n    ", re.compile(r"\n\r?\n {4}(?! *+(?:[-*+]|\d+[.)]) ).*(?:\n {4}.*)*")),
    ("`", re.compile(r"``(?:[^`\n]|`(?!`))++``|`[^`\n]++`")),
)
_BLOCK_QUOTE = re.compile(r"^ {0,3}>.*", re.M)
_QUOTATIONS = (
    # A mark that follows a letter or a digit is an apostrophe or stands for inches.
    ('"', re.compile(r'"(?<!\w")(?:[^"\n]|\n(?!\r?\n))++"')),
    ("“", re.compile(r"“(?:[^“”\n]|\n(?!\r?\n))++”")),
    ("'", re.compile(r"'(?<![\w\0]')(?=[^\W\d])(?:[^'\n]|(?<=\w)'(?=\w))++'(?!\w)")),
    ("‘", re.compile(r"‘(?<!\w‘)(?:[^‘’\n]|(?<=\w)’(?=\w))++’(?!\w)")),
    ("«", re.compile(r"«[^«»\n]++»")),
    ("「", re.compile(r"「[^「」\n]++」")),
)


def without_code(text: str) -> str:
    """Return the text with its fenced, indented and inline code overwritten by `BLANK`."""
    for needed, pattern in _CODE:
        if needed in text:
            text = pattern.sub(_blank, text)
    return text


def without_quotations(text: str) -> str:
    """Return the text with its block quotes and quoted passages overwritten by `BLANK`."""
    if ">" in text:
        text = _BLOCK_QUOTE.sub(_blank, text)
    for needed, pattern in _QUOTATIONS:
        # Quotes around the whole of a message come from the way it was pasted or exported.
        if needed in text and not pattern.fullmatch(text.strip()):
            text = pattern.sub(_blank, text)
    return text


def _blank(match: re.Match[str]) -> str:
    return BLANK * (match.end() - match.start())
