"""Conversations written as text, in which a label such as `User:` or a heading opens each turn."""

import re
from collections import Counter
from itertools import groupby

from traitgraph.readers.chats.providers import ApiMessage
from traitgraph.readers.chats.speakers import Voice, voice_named

# What a logger or a chat's window puts before a speaker: a time, a level, an emoji.
_STAMP = (
    r"(?:\[[^\]\n]{1,40}\] ?|[\d/.T -]{0,12}\d:\d\d[\d:.,]*(?: [AP]M)?[ |-]+(?:\[?(?:INFO|DEBUG)\]?[ :|-]+)?)?"
    r"(?:[\U0001f300-\U0001faff\u200d\ufe0f]{1,4} ?)?"
)
_LABEL = re.compile(
    _STAMP + r"(?:[*_]{1,3}|\#{1,4} )?(?P<before_colon>\w[\w ]{0,24}?)(?: said| \([^)]{1,40}\))?"
    r"[*_]{0,3}[:：](?:[*_]{1,3}(?!\S))?[ \t]*"
    r"|(?:\#{1,4} \W{0,4}|[*_]{2,3}|\[)(?P<alone>\w[\w ]{0,24}?)(?: \([^)]{1,40}\))?(?:[*_]{2,3}|\])?[ \t]*\Z"
)
# In a reply these head a list of settings far more often than a turn.
_NOT_LABELS = ("environment", "env", "terminal", "computer", "function", "tools", "developer", "reasoning")
_TEMPLATE_LABEL = re.compile(r"<\|im_start\|>(\w+)\s|### (Human|Assistant):")
_USER_LABEL = re.compile(rf"^{_STAMP}[#*_ ]*(?:User|Human|You)(?:[*_]*:|[*_]*$)", re.MULTILINE | re.IGNORECASE)
_HEADING = r"^#{1,4} .{0,30}[-:|(] ?\W{0,6}(?:%s)\W{0,4}$"
_HEADINGS = [re.compile(_HEADING % names, re.MULTILINE) for names in ("User|Human", "Assistant|Agent|AI|Bot")]
# A rule under a turn, or a banner with the time at which the next chat began.
_DIVIDER = re.compile(r"-{3,}|={3,}|[-=]{3,} .*\d:\d\d.* [-=]{3,}")
_SESSION = r"(?:session|conversation|chat|dialog(?:ue)?|thread)"
_TIME_OR_ID = r"(?:[\W_]|[a-z]*+\d\w*+|(?:started|at|on|id|utc|[ap]m)\b)*+"
# A reply may end on "Session 2: rowing" or "Next session at 10", so those count only in a rule or a heading.
_SESSION_BANNER = re.compile(
    rf"{_STAMP}[-=#*\[ ]*(?:(?:new|start of|starting(?: a)?(?: new)?|end of) {_SESSION}"
    rf"|{_SESSION}[ _](?:\S+ )?(?:start|end)(?:ed)?){_TIME_OR_ID}"
    rf"|(?:[-=*]{{3,}}|#+) ?(?:next )?{_SESSION}(?=.*\d){_TIME_OR_ID}",
    re.IGNORECASE,
)
_UNDER_A_BANNER = re.compile(r"[-=]*|model: (?=.*\d)[\w./:-]+|(?:date|time|started|id): .{1,60}", re.IGNORECASE)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_TURNS_OF_NAMES = 6
_AIDER = "# aider chat started at "


def sessions_in(text: str) -> list[str]:
    """Return the texts between the banners of a log, such as `=== Session 2 ===`, after which the user opens."""
    if text.startswith(_AIDER):
        return re.split(f"\n(?={_AIDER})", text)
    sessions: list[list[str]] = [[]]
    banner: list[str] = []
    in_code = False
    for line in text.split("\n"):
        bare = _COLOUR.sub("", line).strip()
        opens_banner = not in_code and _SESSION_BANNER.fullmatch(bare) and not _voice_opening(bare)
        if opens_banner or (banner and _UNDER_A_BANNER.fullmatch(bare)):
            banner.append(line)
        elif banner and _voice_opening(bare) in ("user", "system"):
            sessions.append([line])
            banner = []
        else:
            sessions[-1] += [*banner, line]
            banner = []
        in_code ^= line.count("```") % 2 == 1
    return ["\n".join(lines) for lines in sessions if lines]


def _voice_opening(line: str) -> Voice | None:
    label = _LABEL.match(line)
    return voice_named(label["before_colon"] or label["alone"]) if label else None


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
        uncoloured = _COLOUR.sub("", line)
        label = None if in_code else _LABEL.match(uncoloured)
        name = (label["before_colon"] or label["alone"]) if label else ""
        if label and (voice := _voice_of_label(name, turns)):
            turns.append((voice, [(line if _LABEL.match(line) else uncoloured)[label.end() :]]))
        else:
            (turns[-1][1] if turns else opening).append(line)
        in_code ^= line.count("```") % 2 == 1
    return "\n".join(opening).strip(), [_turn(voice, lines) for voice, lines in turns if voice != "thinking"]


def _voice_of_label(name: str, turns: list[tuple[Voice, list[str]]]) -> Voice | None:
    """Return whose turn a label opens after these turns, or `None` if it is only a part of the last one."""
    if name == "Final Answer" and turns and turns[-1][0] in ("thinking", "tool_result"):
        # Before the user has spoken, it is a system prompt that explains the format.
        return "assistant" if any(voice == "user" for voice, _ in turns) else None
    return None if name.lower() in _NOT_LABELS else voice_named(name)


def has_users_label(text: str) -> bool:
    """Return whether a line opens with a label that could head nothing but a user's turn."""
    return bool(_USER_LABEL.search(text))


def has_speakers_in_headings(text: str) -> bool:
    """Return whether headings end in both speakers, as in `## Message 1 - User`."""
    return all(heading.search(text) for heading in _HEADINGS)


def has_names_taking_turns(text: str) -> bool:
    """Return whether most lines open with one of two labels by turns, whatever those say."""
    lines = [line for line in text.split("\n") if line.strip()]
    names = [label["before_colon"] for line in lines if (label := _LABEL.match(line)) and label["before_colon"]]
    usual = {name for name, _ in Counter(names).most_common(2)}
    turns = len(list(groupby(name for name in names if name in usual)))
    return turns >= _TURNS_OF_NAMES and turns * 2 > len(lines) and "```" not in text


def dialogue_in_text(text: str) -> list[ApiMessage]:
    """Return the turns of a text that is a transcript from its first word, and none for any other text."""
    opening, said = labelled_turns(text.strip())
    return said if not opening and {"user", "assistant"} <= {turn["role"] for turn in said} else []


def _turn(voice: Voice, lines: list[str]) -> ApiMessage:
    role = {"tool_call": "function_call", "tool_result": "tool"}.get(voice, voice)
    while len(lines) > 1 and (not (last := lines[-1].strip()) or _DIVIDER.fullmatch(last)):
        lines.pop()
    return {"role": role, "content": "\n".join(lines).strip()}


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
