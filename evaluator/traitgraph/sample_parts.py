"""Names the parts of a log that were sampled alike, such as `at 0.05` and `at 0.05 then 0.2`.

Within a part, the messages that have a score are a random share. So a part is named by all the rates that it has had,
and one that had scores before any sample starts at 1.
"""

import re
from collections.abc import Collection

from traitgraph.selection import place_in_samples

_RATE = r"(?:1|0\.\d+|[\d.]+e-\d+|0)"
_NAME = re.compile(rf"at {_RATE}(?: then {_RATE})*")


def is_sample_part(text: str) -> bool:
    """Say whether a text is the name of a part."""
    return bool(_NAME.fullmatch(text))


def rate_of(part: str | None) -> float:
    """Return the share of a part that is to be judged, or 0 for a message that is in none."""
    return float(part.rpartition(" ")[2]) if part else 0.0


def was_judged_whole(part: str) -> bool:
    """Say whether a part had scores before any sample, so that on some traits it may lack none."""
    return part.startswith("at 1 then")


def part_after(part: str | None, rate: float, *, has_scores: bool) -> str:
    """Return a message's part once a sample is drawn at this rate. A lower rate than before takes nothing back."""
    if part is None:
        return f"at 1 then {rate:.12g}" if has_scores and rate < 1 else f"at {rate:.12g}"
    return f"{part} then {rate:.12g}" if round(rate - rate_of(part), 12) > 0 else part


def part_without(part: str | None, rates: Collection[float], first_parts: Collection[str]) -> str | None:
    """Return a part as it was before its latest raises to these rates. Before one of `first_parts` it was `None`."""
    if part is None or part in first_parts:
        return None
    earlier, _, last = part.rpartition(" then ")
    return part_without(earlier, rates, first_parts) if earlier and last in (f"{rate:.12g}" for rate in rates) else part


def is_left_out(conversation: str, part: str | None) -> bool:
    """Say whether a conversation, or a message that has none, is outside the sample of its part."""
    return part is not None and place_in_samples(conversation) >= rate_of(part)
