"""Removes texts that are known to be secret from where they are repeated, even in part."""

import re
from collections.abc import Mapping

from traitgraph.redaction.stand_ins import MARK

_CUT = r" \[[\d,]+ characters left out\] "
_KEY_LIKE = r"(?=[\w+/=-]*\d)(?=[\w+/=-]*[A-Za-z])[\w+/=-]{16,}"
_KEY_AT_A_CUT = re.compile(rf"(?<![\w+/=-]){_KEY_LIKE}(?={_CUT})|(?<= left out\] ){_KEY_LIKE}")
_WORD = re.compile(r"[\w+/=-]{8,}")
_SHORTEST_PIECE = 4

Removed = Mapping[str, str]
"""Each text that is taken out, with its stand-in."""


def replaced(text: str, removed: Removed) -> str:
    """Return the text with a stand-in for each of these, in one pass and the longest first."""
    found = sorted((each for each in removed if each in text), key=len, reverse=True)
    # A short password may be part of an ordinary word.
    patterns = (re.escape(each) if len(each) >= 8 else rf"(?<![^\W_]){re.escape(each)}(?![^\W_])" for each in found)
    return re.sub("|".join(patterns), lambda match: removed[match[0]], text) if found else text


def without_pieces(evidence: str, removed: Removed) -> str:
    """Return evidence that has been cut without these texts, and without the starts and ends of them at its cuts."""
    if not removed or len(parts := re.split(f"({_CUT})", evidence)) == 1:
        return evidence
    for text in removed:
        for at in range(1, len(parts), 2):
            head, tail = parts[at - 1], parts[at + 1]
            sizes = range(min(len(text) - 1, max(len(head), len(tail))), _SHORTEST_PIECE - 1, -1)
            if size := next((size for size in sizes if head.endswith(text[:size])), 0):
                parts[at - 1] = head[:-size] + MARK
            if size := next((size for size in sizes if tail.startswith(text[-size:])), 0):
                parts[at + 1] = MARK + tail[size:]
    return replaced("".join(parts), removed)


def keys_at_cuts(evidence: str) -> Removed:
    """Return whatever could be half of a key that shortening has cut, for evidence with no whole turn to go by."""
    return {piece: MARK for piece in _KEY_AT_A_CUT.findall(evidence) if MARK not in piece}


def without_parts_of_keys(text: str, removed: Removed) -> str:
    """Return the text without the words that are a part of one of these keys, as when a judge quotes its start."""
    keys = [(secret, stand_in) for secret, stand_in in removed.items() if len(secret) == len(stand_in)]

    def is_part(word: str) -> bool:
        whole = (
            any(word in secret and secret in text for secret, _ in keys if len(secret) > len(word)) or word in removed
        )
        return not whole and any(word in secret and word not in stand_in for secret, stand_in in keys)

    return _WORD.sub(lambda word: MARK if is_part(word[0]) else word[0], text) if keys else text
