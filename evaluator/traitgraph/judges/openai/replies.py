"""From a chat completion to an answer. The SDK does not validate it, and servers leave out what they like."""

import re
from typing import TYPE_CHECKING

from traitgraph.judges.llm.judge import token_count
from traitgraph.judges.llm.parsing import parse
from traitgraph.judges.openai import context_window
from traitgraph.judges.protocol import Answer, Assessed, Failed, Receipt, Refused, Request

if TYPE_CHECKING:
    from openai.types.chat.chat_completion import Choice

# A server with no parser for a model's reasoning leaves it at the start of the answer.
_THINKING = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)


def tokens_used(usage: object, model: str) -> Receipt | None:
    """Return a call's tokens, if the server counted them. Its count of the prompt includes the cached tokens."""
    prompt, output = token_count(usage, "prompt_tokens"), token_count(usage, "completion_tokens")
    if not prompt or output is None:
        return None
    details = getattr(usage, "prompt_tokens_details", None)
    read = min(token_count(details, "cached_tokens") or 0, prompt)
    written = min(token_count(details, "cache_write_tokens") or 0, prompt - read)
    return Receipt(
        model=model,
        input_tokens=prompt - read - written,
        cache_read_tokens=read,
        cache_write_tokens=written,
        output_tokens=output,
    )


def read(choice: "Choice", request: Request, receipt: Receipt, output_limit: int) -> Answer:
    """Return the answer in a finished choice, or why it holds none."""
    finish = choice.finish_reason
    if finish == "content_filter" or choice.message.refusal:
        why = "content filter" if finish == "content_filter" else "the model declined"
        return Refused(cause=f"the judge refused ({why})", receipt=receipt)
    if finish == "length" and 0 < receipt.output_tokens < output_limit:
        cause = f"the answer was cut off when the server's context filled up. {context_window.HOW_TO_RAISE}"
        return Failed(cause=cause, receipt=receipt)
    if finish == "length":
        cause = f"the answer was cut off at {output_limit:,} tokens. Raise the setting max_output_tokens"
        return Failed(cause=cause, receipt=receipt)
    if finish != "stop":
        return Failed(cause=f"the answer stopped early ({finish})", receipt=receipt)
    text = _THINKING.sub("", choice.message.content or "")
    if not text.strip():
        return Failed(cause="the answer is empty", receipt=receipt)
    return Assessed(text=text, receipt=receipt) if request.wants_assessment else parse(text, request, receipt)
