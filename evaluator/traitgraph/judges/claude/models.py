"""What can be told of a Claude model from its name."""

import re
from functools import cache

_SHORTEST_CACHED = {r"opus-4-[56]|haiku-4-5": 4_096, r"opus-4-7": 2_048, r"sonnet-5-[5-9]|(opus|haiku)-5": 512}
_BEFORE_ADAPTIVE_THINKING = re.compile(r"claude-(3|(haiku|sonnet|opus)-4(-[015]|-2025|@|$))")


@cache
def thinks_adaptively(model: str) -> bool:
    """Say whether a model takes adaptive thinking and an effort."""
    return not _BEFORE_ADAPTIVE_THINKING.search(model)


@cache
def shortest_cached(model: str) -> int | None:
    """Return the fewest tokens of prompt that are cached for a model, where that is not the usual number."""
    return next((tokens for pattern, tokens in _SHORTEST_CACHED.items() if re.search(pattern, model)), None)
