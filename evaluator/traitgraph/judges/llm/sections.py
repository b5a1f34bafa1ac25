"""The user turn of a request: each text between tags that nothing in it can close."""

from collections.abc import Sequence
from dataclasses import dataclass

from traitgraph.hashing import digest
from traitgraph.judges.protocol import Request, WritingRequest
from traitgraph.judges.shown import ShownTurn, prompt_beside_turns

TURN_TAGS = {"user": "user", "assistant": "agent", "tool_call": "call", "tool_result": "result", "gap": "gap"}


@dataclass(frozen=True)
class Block:
    """A stretch of the user turn."""

    text: str
    ends_prefix: bool = False
    """Whether later requests are likely to start with all up to here, so that it is worth caching."""


def blocks(request: Request) -> list[Block]:
    """Return the user turn, with what other messages share first: the agent's system prompt, then the earlier turns."""
    if isinstance(request, WritingRequest):
        return [Block(request.text)]
    shown, parts = request.shown, request.view.parts
    if not parts:
        return [Block(_the_rest(request))]
    turns = shown.turns if "history" in parts else ()
    gap = next((at for at, turn in enumerate(turns) if turn.kind == "gap" and "ending" not in parts), 0)
    start, stretches = _stretches(turns[:gap]), _stretches(turns[gap:])
    # All before a gap stays the same when the gap moves. A request may mark only four prefixes, so this is one.
    steady = [*([tagged("system", shown.system)] if shown.system else []), *start]
    found = [Block(text, ends_prefix=at == len(steady)) for at, text in enumerate(steady, 1)]
    # The last stretch may have grown by the next request, so the one before it ends a prefix too.
    reused_from = len(stretches) if "ending" in parts else len(stretches) - 2
    found += [Block(text, ends_prefix=at >= reused_from) for at, text in enumerate(stretches)]
    return [*found, Block(_the_rest(request))]


def _stretches(turns: Sequence[ShownTurn]) -> list[str]:
    """Cut the turns before each reply. The next message's request then adds one stretch, and changes none."""
    stretches: list[list[str]] = []
    for turn in turns:
        if not stretches or turn.kind == "assistant":
            stretches.append([])
        stretches[-1].append(_turn(turn))
    return ["\n\n".join(each) for each in stretches]


def _the_rest(request: Request) -> str:
    shown, with_history = request.shown, "history" in request.view.parts
    # A text cannot contain its own hash, so nothing in it can close its tag. The assessment's writer has seen the code,
    # so it is masked there: deleting it could join two halves into another copy.
    code = request.message.text_hash
    prompt = prompt_beside_turns(shown)
    sections = [
        prompt and tagged("prompt", prompt, code),
        *(() if with_history else map(_turn, shown.turns)),
        shown.evidence and tagged("evidence", shown.evidence, code),
        shown.reference and tagged("reference", shown.reference),
        *(tagged(f"data.{name}", str(value)) for name, value in shown.meta.items()),
        shown.content and tagged("message", shown.content, code),
        *map(_turn, shown.after),
    ]
    if request.assessment:
        sections += [
            tagged("assessment", request.assessment.replace(code, "…"), code),
            "The assessment is an expert's report on this message. Record its findings and scores. Depart from it "
            "only where it leaves a requested trait out, goes off the scale or misquotes the message.",
        ]
    sections.append(f"Score only these traits: {', '.join(trait.name for trait in request.traits)}")
    return "\n\n".join(section for section in sections if section)


def _turn(turn: ShownTurn) -> str:
    return tagged(TURN_TAGS[turn.kind], turn.text)


def tagged(name: str, text: str, code: str | None = None) -> str:
    """Put a text between tags. Context gets its own hash for a code, so that it reads the same in every request."""
    code = code or digest(text)
    return f"<{name}-{code}>\n{text}\n</{name}-{code}>"
