"""From a reply to the message that the API would send, with its usage."""

import json
import re
from functools import lru_cache
from uuid import uuid4

from tests.fake_claude.answers import report
from tests.fake_claude.models import Model, tokens
from tests.fake_claude.replies import Said
from tests.fake_claude.rules import schema_of, thinks
from tests.fake_claude.seen import Seen

_ASKS_FOR_REASONING = re.compile(
    r"think step.by.step|\b(show|write out|write down|reveal|include) your (\w+ )?(reasoning|thinking|chain.of.thought)"
    r'|"(reasoning|thinking|chain_of_thought)": \{',
    re.IGNORECASE,
)
_BILLED_REFUSALS = ("bio", "frontier_llm", "reasoning_extraction")


def asks_for_reasoning(seen: Seen) -> bool:
    return _asks(seen.system) or _asks(json.dumps(schema_of(seen.body)))


def is_billed(said: Said) -> bool:
    return said.stop_reason != "refusal" or said.text != "" or said.category in _BILLED_REFUSALS


def compose(seen: Seen, said: Said, answer: dict, model: Model, input_usage: dict, *, in_prose: bool) -> dict:
    text, stop_reason, limit = _text(seen, said, answer, in_prose), said.stop_reason, seen.body["max_tokens"]
    # Adaptive thinking skips some requests, so a client cannot count on the position of the text.
    thought = thinks(seen.body, model) and stop_reason != "refusal" and len(seen.message) % 4
    hidden = min(200 + 40 * len(seen.traits), limit) if thought else 0
    if hidden + tokens(text) > limit:
        text, stop_reason = text[: (limit - hidden) * 3], "max_tokens"
    content = [{"type": "thinking", "thinking": "", "signature": "c2lnbmF0dXJl"}] if hidden else []
    if text:
        content.append({"type": "text", "text": text})
    refusal = {"type": "refusal", "category": said.category, "explanation": None}
    return {
        "id": f"msg_{uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": said.model or seen.model,
        "content": content,
        "stop_reason": stop_reason,
        "stop_sequence": None,
        "stop_details": refusal if stop_reason == "refusal" else None,
        "usage": {
            **input_usage,
            "output_tokens": limit if stop_reason == "max_tokens" else hidden + tokens(text),
            "output_tokens_details": {"thinking_tokens": hidden},
            "service_tier": "batch" if seen.batch else "standard",
        },
    }


def _text(seen: Seen, said: Said, answer: dict, in_prose: bool) -> str:
    if said.text is not None:
        return said.text
    if said.edit:
        said.edit(answer)
    if seen.wants_report:
        return report(answer)
    text = json.dumps(answer)
    return f"Here are the scores.\n\n```json\n{text}\n```\n\nAsk if you need more." if in_prose else text


@lru_cache(maxsize=64)
def _asks(text: str) -> bool:
    return bool(_ASKS_FOR_REASONING.search(text))
