"""From a chat completion to an answer. Servers leave out what they like."""

import re

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from traitgraph.judges.llm.parsing import answer_in, cut_off
from traitgraph.judges.openai import context_window
from traitgraph.judges.protocol import Answer, Failed, Receipt, Refused, Request

# A server with no parser for a model's reasoning leaves it at the start of the answer.
_THINKING = re.compile(r"\A\s*<(think|thought)>.*?(</\1>|\Z)", re.DOTALL)
# Gemini adds its reason, as in "content_filter: PROHIBITED_CONTENT".
_BLOCKED = re.compile(r"content_filter(?:\W+(\w{1,40}))?")
# Some servers stop a few tokens short of the limit.
_NEARLY_ALL = 0.9
_UNSEEN_MARKERS = 20


class _Chunk(BaseModel):
    type: str
    text: str | None = None


class _Said(BaseModel):
    content: str | list[_Chunk] | None = None
    refusal: str | None = None
    reasoning: object = None
    reasoning_content: object = None

    @property
    def text(self) -> str:
        """The answer, without any thinking."""
        if isinstance(self.content, list):
            return "".join(chunk.text or "" for chunk in self.content if chunk.type == "text")
        return _THINKING.sub("", self.content or "")


class _EndedChoice(BaseModel):
    finish_reason: str
    message: _Said | None = None


class _CacheUse(BaseModel):
    cached_tokens: NonNegativeInt | None = None
    cache_write_tokens: NonNegativeInt | None = None


class _OutputUse(BaseModel):
    reasoning_tokens: NonNegativeInt | None = None


class _TokenUse(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    prompt_tokens_details: _CacheUse | None = None
    completion_tokens_details: _OutputUse | None = None

    @property
    def thinking(self) -> int:
        return (self.completion_tokens_details or _OutputUse()).reasoning_tokens or 0

    @property
    def output(self) -> int | None:
        """All that is billed as output. Some servers leave thinking out of `completion_tokens`."""
        if self.completion_tokens is None and self.total_tokens is None:
            return None
        shown = self.completion_tokens or 0
        with_thinking = shown + self.thinking if self.thinking > shown else shown
        return max(with_thinking, (self.total_tokens or 0) - (self.prompt_tokens or 0))


class Completion(BaseModel):
    """The parts of a chat completion that a judge reads."""

    choices: list[_EndedChoice] = Field(min_length=1)
    usage: _TokenUse | None = None
    model: object = None
    system_fingerprint: object = None

    @property
    def shows_thinking(self) -> bool:
        """Whether the model spent output on more than its answer, by the server's word or by its count of tokens."""
        said, usage = self.choices[0].message or _Said(), self.usage or _TokenUse()
        if said.reasoning or said.reasoning_content or usage.thinking:
            return True
        if (usage.output or 0) > (usage.completion_tokens or 0) + _UNSEEN_MARKERS:
            return True
        if isinstance(said.content, list) and any(chunk.type == "thinking" for chunk in said.content):
            return True
        if isinstance(said.content, str) and _THINKING.match(said.content):
            return True
        # No token is shorter than a byte.
        more_than_shown = (usage.output or 0) > len(said.text.encode(errors="replace")) + _UNSEEN_MARKERS
        return self.choices[0].finish_reason == "length" and (more_than_shown or not said.text)

    def reached(self, limit: int) -> bool:
        """Say whether the answer was cut off by this limit on output, and not by the end of the server's context."""
        output = self.usage and self.usage.output
        return self.choices[0].finish_reason == "length" and (not output or output >= limit * _NEARLY_ALL)

    def overran(self, limit: int) -> bool:
        """Say whether the server wrote more than this limit allows, as it does when it ignores the limit's name."""
        return bool(self.usage and (self.usage.completion_tokens or 0) > limit + _UNSEEN_MARKERS)


def finished(response: object) -> Completion | None:
    """Return a response as a completion, if it is a finished one."""
    try:
        completion = Completion.model_validate(response)
    except ValidationError:
        return None
    choice = completion.choices[0]
    return (
        None
        if choice.finish_reason == "error" or (choice.finish_reason == "stop" and not choice.message)
        else completion
    )


def tokens_used(response: object) -> Receipt | None:
    """Return a call's tokens, if the server counted them. Its count of the prompt includes the cached tokens."""
    try:
        usage = _TokenUse.model_validate(response.get("usage") if isinstance(response, dict) else None)
    except ValidationError:
        return None
    prompt, output, cache = usage.prompt_tokens, usage.output, usage.prompt_tokens_details or _CacheUse()
    if not prompt or output is None:
        return None
    read = min(cache.cached_tokens or 0, prompt)
    written = min(cache.cache_write_tokens or 0, prompt - read)
    return Receipt(
        input_tokens=prompt - read - written, cache_read_tokens=read, cache_write_tokens=written, output_tokens=output
    )


def read(completion: Completion, request: Request, receipt: Receipt, output_limit: int) -> Answer:
    """Return the answer in a finished completion, or why it holds none."""
    finish, said = completion.choices[0].finish_reason, completion.choices[0].message or _Said()
    if blocked := _BLOCKED.match(finish):
        why = f"content filter: {blocked[1]}" if blocked[1] else "content filter"
        return Refused(cause=f"the judge refused ({why})", receipt=receipt)
    if said.refusal:
        return Refused(cause="the judge refused (the model declined)", receipt=receipt)
    if completion.reached(output_limit):
        return Failed(cause=cut_off(output_limit), receipt=receipt)
    if finish in ("length", "model_length"):
        cause = f"the answer was cut off when the server's context filled up. {context_window.HOW_TO_RAISE}"
        return Failed(cause=cause, receipt=receipt)
    if finish != "stop":
        return Failed(cause=f"the answer stopped early ({finish})", receipt=receipt)
    return answer_in(said.text, request, receipt)
