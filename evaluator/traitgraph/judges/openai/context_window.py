"""Tells when a prompt did not fit the server's context. Some servers refuse it, and some cut it and say nothing."""

import re

HOW_TO_RAISE = (
    "Raise the server's context size (llama.cpp: -c, Ollama: OLLAMA_CONTEXT_LENGTH, vLLM: --max-model-len), "
    "or choose a model with a larger one"
)

_REFUSAL = re.compile(
    r"exceed_context_size|context_length_exceeded|(maximum|available) context (length|size)|maximum model length"
    r"|exceeds the context (length|window)|prompt is too long",
    re.IGNORECASE,
)
_STATED_SIZE = re.compile(r"(?:n_ctx\W+|maximum context length is |maximum model length of )(\d+)")
_TOKEN_LIKE = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{1,2}|[^\W\d_]+|\d+|[^\w\s]+")
_USUAL_SIZES = [2**power for power in range(11, 21)]
_NEAR = 4
_CHARACTERS_PER_TOKEN = 5
_FEWEST_BYTES_PER_TOKEN = 3


def is_refusal_for_length(error: str) -> bool:
    """Say whether a server's error is about the size of its context."""
    return bool(_REFUSAL.search(error))


def stated_size(error: str) -> int | None:
    """Return the size of the context in tokens, if the error gives it."""
    found = _STATED_SIZE.search(error)
    return int(found[1]) if found else None


def fewest_tokens(text: str) -> int:
    """Return a count that no usual tokenizer goes below: a token seldom spans a space. Short words count for less."""
    return min(len(text.split()), len(text) // _CHARACTERS_PER_TOKEN)


def likely_tokens(text: str) -> int:
    """Return a count that usual tokenizers stay under, for ordinary text."""
    return len(text.encode()) // _FEWEST_BYTES_PER_TOKEN


def was_cut(system: str, turn: str, tokens_read: int) -> bool:
    """Say whether a server that reports this many prompt tokens read only a part of the prompt.

    A small cut hides among the differences between tokenizers. It shows only by stopping at a usual context size.
    """
    # The first test spares nearly every call the counting of words.
    plenty = tokens_read >= (len(system) + len(turn)) // _CHARACTERS_PER_TOKEN
    if not plenty and tokens_read < fewest_tokens(system) + fewest_tokens(turn):
        return True
    at_a_limit = any(abs(tokens_read - size) <= _NEAR for size in _USUAL_SIZES)
    return at_a_limit and tokens_read < len(_TOKEN_LIKE.findall(system + turn))
