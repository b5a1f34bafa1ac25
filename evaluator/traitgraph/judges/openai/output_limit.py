"""How many tokens an answer may take. A server stops there, and a budget reserves that much for the call.

That is half a token for each character of the longest answer that the bounded schema allows, plus any room to think.
OpenAI's models and OpenRouter have that room from the start. Elsewhere each increase costs one cut-off answer, which is
asked for again. The setting `max_output_tokens` replaces all of this.
"""

import json

from traitgraph.judges.openai.bounds import JsonSchema

# Ordinary text takes three or four. This leaves room for names, numbers and white space.
_CHARACTERS_PER_TOKEN = 2
_CHARACTERS_OF_A_NUMBER = 8
_ASSESSMENT_TOKENS = 800
_ASSESSMENT_TOKENS_PER_TRAIT = 400
_THINKING_TOKENS = {None: 6_000, "low": 4_000, "medium": 8_000}
_HARD_THINKING_TOKENS = 24_000

TOKENS_FOR_A_LOOSE_ANSWER = 1_000
"""More room for an answer whose length no schema bounds."""


def tokens_for_answer(tight_schema: JsonSchema) -> int:
    """Return room for the longest answer that a tightly bounded schema allows."""
    return _longest(tight_schema) // _CHARACTERS_PER_TOKEN


def tokens_for_assessment(traits: int) -> int:
    """Return room for the deep tier's report on this many traits."""
    return _ASSESSMENT_TOKENS + _ASSESSMENT_TOKENS_PER_TRAIT * traits


def tokens_for_thinking(effort: str | None) -> int:
    """Return room for a model's hidden reasoning, which counts as output."""
    return _THINKING_TOKENS.get(effort, _HARD_THINKING_TOKENS)


def more_for_thinking(tokens: int) -> int:
    """Return the next larger room for a model's reasoning, or the same if there is none."""
    return _THINKING_TOKENS[None] if not tokens else max(tokens, _HARD_THINKING_TOKENS)


def _longest(schema: JsonSchema) -> int:
    """Return the characters of the longest JSON that keeps to a schema."""
    if "enum" in schema:
        return max(len(json.dumps(each)) for each in schema["enum"])
    if "anyOf" in schema:
        return max(map(_longest, schema["anyOf"]))
    if "properties" in schema:
        return sum(len(f'"{key}": , ') + _longest(each) for key, each in schema["properties"].items()) + len("{}")
    if "maxItems" in schema:
        entries = schema["prefixItems"] if "prefixItems" in schema else [schema["items"]] * schema["maxItems"]
        return sum(_longest(each) + len(", ") for each in entries) + len("[]")
    return int(schema.get("maxLength", _CHARACTERS_OF_A_NUMBER)) + len('""')
