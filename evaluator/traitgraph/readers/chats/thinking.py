"""Takes a model's thinking out of its reply, where the two came as one text."""

import re

from traitgraph.readers.values.reading import Reading

_TAGS = "think|thinking|thought"
_MARK = re.compile(rf"```|</?(?:{_TAGS})>|\[/?THINK\]")
# Chat templates put the opening tag of these in the prompt. Any other that closes nothing may follow a real reply.
_OPENED_BY_TEMPLATES = ("</think>", "[/THINK]")
# Open WebUI folds thinking into a block of its page, and promptfoo writes Claude's before the reply.
_SHOWN_THINKING = re.compile(
    r'\A(?:\s*<details type="reasoning".*?(?:</details>|\Z)|Thinking: .*?\nSignature: \S*(?:\n\n|\Z))+\s*', re.DOTALL
)
_REACT_STEPS = re.compile(r"\s*(?:Thought:|Action:[^\n]*\n+Action Input:).*?\n[ \t]*Final Answer:\s*", re.DOTALL)
_LINE_END = re.compile(r"[ \t]*(?:[\r\n]|\Z)")


def without_thinking(text: str) -> str:
    """Return the text without its thinking, which leaves nothing if the model never stopped thinking.

    A tag counts only where it opens a line, outside a code block: a reply may well speak of such tags.
    The steps of a ReAct agent are thinking too, up to its `Final Answer:`.
    """
    if shown := _SHOWN_THINKING.match(text) or _REACT_STEPS.match(text):
        text = text[shown.end() :]
    if not _may_hold_tags(text):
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
        elif tag in _OPENED_BY_TEMPLATES and not kept and not start and _closes_unopened(text, mark):
            start = mark.end()
    # A tag that is never closed is thinking only if nothing was said before it.
    rest = "" if closing and not "".join(kept).strip() else text[start:]
    return "".join([*kept, rest]).strip() if kept or start else text


def notice_stray_tag(reading: Reading, text: str | None) -> None:
    """Give notice if a reply closes thinking that it never opened, and of what became of the text before the tag."""
    if text and _may_hold_tags(text) and ("</th" in text or "[/THINK]" in text):
        tags = (mark for mark in _MARK.finditer(text) if "/" in mark[0] and text.count("```", 0, mark.start()) % 2 == 0)
        if (mark := next(tags, None)) and _closes_unopened(text, mark):
            is_kept = text[: mark.end()].strip() in without_thinking(text)
            fate = "kept as part of the reply" if is_kept else "taken for thinking, and left out"
            reading.notice(f"some replies have a {mark[0]} that closes nothing: the text before it was {fate}")


def _may_hold_tags(text: str) -> bool:
    # A search for one character is many times as fast as one for a word.
    return "<" in text or ("]" in text and "THINK]" in text)


def _opens_a_line(text: str, start: int, position: int) -> bool:
    before = text[max(start, position - 80) : position].rstrip(" \t")
    return not before or before.endswith("\n")


def _closes_unopened(text: str, mark: re.Match[str]) -> bool:
    """Return whether the tag ends thinking whose opening tag was in the prompt, as chat templates put it."""
    stands_apart = _opens_a_line(text, 0, mark.start()) or _LINE_END.match(text, mark.end())
    follows_a_sentence = text[mark.start() - 1 : mark.start()] in (".", "!", "?", "。")
    return bool(stands_apart or follows_a_sentence) and text.find(mark[0].replace("/", ""), 0, mark.start()) < 0
