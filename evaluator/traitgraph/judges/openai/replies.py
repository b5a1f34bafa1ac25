"""From a chat completion to an answer. Servers leave out what they like."""

import re

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from traitgraph.judges.llm.parsing import answer_in, cut_off
from traitgraph.judges.openai import context_window
from traitgraph.judges.protocol import Answer, Failed, Receipt, Refused, Request

# A server with no parser for a model's reasoning leaves it at the start of the answer.
_THINKING = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)


class _Said(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Ending(BaseModel):
    finish_reason: str
    message: _Said


class _CacheUse(BaseModel):
    cached_tokens: NonNegativeInt | None = None
    cache_write_tokens: NonNegativeInt | None = None


class _TokenUse(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    prompt_tokens_details: _CacheUse | None = None


class Completion(BaseModel):
    """The parts of a chat completion that a judge reads."""

    choices: list[_Ending] = Field(min_length=1)
    usage: _TokenUse | None = None


def finished(response: object) -> Completion | None:
    """Return a response as a completion, if it is a finished one. OpenRouter reports some failures with status 200."""
    try:
        completion = Completion.model_validate(response)
    except ValidationError:
        return None
    return None if completion.choices[0].finish_reason == "error" else completion


def tokens_used(completion: Completion, model: str) -> Receipt | None:
    """Return a call's tokens, if the server counted them. Its count of the prompt includes the cached tokens."""
    usage = completion.usage or _TokenUse()
    prompt, output, cache = usage.prompt_tokens, usage.completion_tokens, usage.prompt_tokens_details or _CacheUse()
    if not prompt or output is None:
        return None
    read = min(cache.cached_tokens or 0, prompt)
    written = min(cache.cache_write_tokens or 0, prompt - read)
    return Receipt(
        model=model,
        input_tokens=prompt - read - written,
        cache_read_tokens=read,
        cache_write_tokens=written,
        output_tokens=output,
    )


def read(completion: Completion, request: Request, receipt: Receipt, output_limit: int) -> Answer:
    """Return the answer in a finished completion, or why it holds none."""
    choice = completion.choices[0]
    finish = choice.finish_reason
    if finish == "content_filter" or choice.message.refusal:
        why = "content filter" if finish == "content_filter" else "the model declined"
        return Refused(cause=f"the judge refused ({why})", receipt=receipt)
    if finish == "length" and 0 < receipt.output_tokens < output_limit:
        cause = f"the answer was cut off when the server's context filled up. {context_window.HOW_TO_RAISE}"
        return Failed(cause=cause, receipt=receipt)
    if finish == "length":
        cause = cut_off(output_limit)
        return Failed(cause=cause, receipt=receipt)
    if finish != "stop":
        return Failed(cause=f"the answer stopped early ({finish})", receipt=receipt)
    text = _THINKING.sub("", choice.message.content or "")
    return answer_in(text, request, receipt)
