"""Takes a model's thinking out of its reply, where the two came as one text."""

import re

ONLY_THINKING = "replies that hold nothing but thinking were left out"

_TAGS = "think|thinking|thought"
_MARK = re.compile(rf"```|</?(?:{_TAGS})>|\[/?THINK\]")
_LINE_END = re.compile(r"[ \t]*(?:[\r\n]|\Z)")


def without_thinking(text: str) -> str:
    """Return the text without its thinking, which leaves nothing if the model never stopped thinking.

    A tag counts only where it opens a line, outside a code block: a reply may well speak of such tags.
    """
    if "<" not in text and "THINK]" not in text:
        return text
    kept: list[str] = []
    start, closing, in_code = 0, "", False
    for mark in _MARK.finditer(text):
        tag = mark[0]
        if closing:
            if tag == closing:
                start, closing = mark.end(), ""
        elif tag == "```":
            in_code = not in_code
        elif in_code:
            continue
        elif "/" not in tag and _opens_a_line(text, start, mark.start()):
            kept.append(text[start : mark.start()])
            start, closing = mark.start(), f"{tag[0]}/{tag[1:]}"
        elif "/" in tag and not kept and not start and _closes_unopened(text, mark):
            start = mark.end()
    # A tag that is never closed is thinking only if nothing was said before it.
    rest = "" if closing and not "".join(kept).strip() else text[start:]
    return "".join([*kept, rest]).strip() if kept or start else text


def _opens_a_line(text: str, start: int, position: int) -> bool:
    before = text[max(start, position - 80) : position].rstrip(" \t")
    return not before or before.endswith("\n")


def _closes_unopened(text: str, mark: re.Match[str]) -> bool:
    """Return whether the tag ends thinking whose opening tag was in the prompt, as chat templates put it."""
    stands_apart = _opens_a_line(text, 0, mark.start()) or _LINE_END.match(text, mark.end())
    follows_a_sentence = text[mark.start() - 1 : mark.start()] in (".", "!", "?", "。")
    return bool(stands_apart or follows_a_sentence) and text.find(mark[0].replace("/", ""), 0, mark.start()) < 0
