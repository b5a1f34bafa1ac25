"""The prompt cache, and the count of input tokens that follows from it."""

import json
import time
from dataclasses import dataclass

from tests.fake_claude.models import Model, tokens
from tests.fake_claude.rules import prompt_blocks, schema_of

_SECONDS = {"5m": 300, "1h": 3600}
_LOOK_BACK = 20
"""A breakpoint also finds what was cached at the end of any of this many blocks up to it."""


@dataclass(frozen=True)
class Lookup:
    usage: dict
    entries: dict[int, float]
    """The prefixes that this request writes or renews, each with the time at which it expires."""


class PromptCache:
    def __init__(self) -> None:
        self._expiry: dict[int, float] = {}

    def look_up(self, body: dict, model: Model, *, enabled: bool = True) -> Lookup:
        now, schema = time.monotonic(), json.dumps(schema_of(body) or "")
        effort = body.get("output_config", {}).get("effort")
        key = hash((body["model"], schema, body.get("thinking", {}).get("type"), effort))
        total, read = tokens(schema), 0
        marks: list[tuple[int, int, str]] = []
        earlier: list[tuple[int, int]] = []
        blocks = prompt_blocks(body)
        for block in blocks:
            text = block.get("text") or json.dumps(block)
            key, total = hash((key, text)), total + tokens(text)
            earlier.append((key, total))
            mark = block.get("cache_control") or (block is blocks[-1] and body.get("cache_control"))
            if enabled and mark and total >= model.min_cached:
                marks.append((key, total, mark.get("ttl", "5m")))
                hits = (length for each, length in earlier[-_LOOK_BACK:] if self._expiry.get(each, 0) > now)
                read = max([read, *hits])

        written, cached = dict.fromkeys(_SECONDS, 0), read
        for _, length, ttl in marks:
            if length > cached:
                written[ttl] += length - cached
                cached = length
        usage = {
            "input_tokens": total - cached,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": cached - read,
            "cache_creation": {f"ephemeral_{ttl}_input_tokens": count for ttl, count in written.items()},
        }
        return Lookup(usage, {key: now + _SECONDS[ttl] for key, _, ttl in marks})

    def publish(self, lookup: Lookup) -> None:
        """To be called as the response begins: requests that came in before then pay for their own writes."""
        self._expiry.update(lookup.entries)
