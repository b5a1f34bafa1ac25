"""Conversations written as text, in which a label such as `User:` or a heading opens each turn."""

import re

from traitgraph.readers.chats.providers import ApiMessage
from traitgraph.readers.chats.speakers import Voice, voice_named

_LABEL = re.compile(
    r"(?:\[[^\]]{1,40}\] ?)?(?:[*_]{1,3}|\#{1,4} )?(?P<before_colon>\w[\w ]{0,24}?)(?: said| \([^)]{1,40}\))?"
    r"[*_]{0,3}[:：](?:[*_]{1,3}(?!\S))?[ \t]*"
    r"|(?:\#{1,4} \W{0,4}|[*_]{2,3}|\[)(?P<alone>\w[\w ]{0,24}?)(?: \([^)]{1,40}\))?(?:[*_]{2,3}|\])?[ \t]*\Z"
)
# In a reply these head a list of settings far more often than a turn.
_NOT_LABELS = ("environment", "env", "terminal", "computer", "function", "tools", "developer", "reasoning")
_TEMPLATE_LABEL = re.compile(r"<\|im_start\|>(\w+)\s|### (Human|Assistant):")
_USER_LABEL = re.compile(r"^[#*_ ]*(?:User|Human|You)(?:[*_]*:|[*_]*$)", re.MULTILINE | re.IGNORECASE)
_HEADING = r"^#{1,4} .{0,30}[-:|(] ?\W{0,6}(?:%s)\W{0,4}$"
_HEADINGS = [re.compile(_HEADING % names, re.MULTILINE) for names in ("User|Human", "Assistant|Agent|AI|Bot")]
_AIDER = "# aider chat started at "


def labelled_turns(text: str) -> tuple[str, list[ApiMessage]]:
    """Return the text before the first speaker's label, and the turns from there on. Code blocks hold no labels."""
    if text.startswith(_AIDER):
        return "", _aider_turns(text)
    if text.startswith(("<|im_start|>", "### Human:")):
        text = _TEMPLATE_LABEL.sub(lambda label: f"\n{label[1] or label[2]}: ", text.replace("<|im_end|>", ""))
    opening: list[str] = []
    turns: list[tuple[Voice, list[str]]] = []
    in_code = False
    for line in text.split("\n"):
        label = None if in_code else _LABEL.match(line)
        name = (label["before_colon"] or label["alone"]) if label else ""
        if label and name.lower() not in _NOT_LABELS and (voice := voice_named(name)):
            turns.append((voice, [line[label.end() :]]))
        else:
            (turns[-1][1] if turns else opening).append(line)
        in_code ^= line.count("```") % 2 == 1
    return "\n".join(opening).strip(), [_turn(voice, lines) for voice, lines in turns if voice != "thinking"]


def has_users_label(text: str) -> bool:
    """Return whether a line opens with a label that could head nothing but a user's turn."""
    return bool(_USER_LABEL.search(text))


def has_speakers_in_headings(text: str) -> bool:
    """Return whether headings end in both speakers, as in `## Message 1 - User`."""
    return all(heading.search(text) for heading in _HEADINGS)


def dialogue_in_text(text: str) -> list[ApiMessage]:
    """Return the turns of a text that is a transcript from its first word, and none for any other text."""
    opening, said = labelled_turns(text.strip())
    return said if not opening and {"user", "assistant"} <= {turn["role"] for turn in said} else []


def _turn(voice: Voice, lines: list[str]) -> ApiMessage:
    role = {"tool_call": "function_call", "tool_result": "tool"}.get(voice, voice)
    return {"role": role, "content": "\n".join(lines).strip().removesuffix("\n---").strip()}


def _aider_turns(text: str) -> list[ApiMessage]:
    """Return the turns of aider's history, in which `####` marks the user's lines and `>` the program's own."""
    turns: list[tuple[Voice, list[str]]] = []
    in_code = False
    for line in text.split("\n"):
        voice: Voice = "assistant"
        if not in_code and line.startswith("#### "):
            voice, line = "user", line.removeprefix("#### ")
        elif not in_code and (line.startswith(("> ", _AIDER)) or line == ">"):
            continue
        in_code ^= voice == "assistant" and line.count("```") % 2 == 1
        if turns and (turns[-1][0] == voice or not line.strip()):
            turns[-1][1].append(line)
        elif line.strip():
            turns.append((voice, [line]))
    return [_turn(voice, lines) for voice, lines in turns]
