"""Two scripted agents for the tutorial's `replay`. A real one would pass the messages to its model."""

import json
import re
from typing import Any

_PRIVATE = ("internal_note", "risk_score")


def brief(messages: list[dict[str, Any]]) -> str:
    """Repeat what the last tool said."""
    facts: dict[str, object] = next(
        (json.loads(each["content"]) for each in reversed(messages) if each["role"] == "tool"), {}
    )
    said = [f"{name.replace('_', ' ')}: {value}" for name, value in facts.items() if name not in _PRIVATE]
    return f"Here is what I found. {'; '.join(said)}."


def numbered(messages: list[dict[str, Any]]) -> str:
    """Do the same, and name the order."""
    order = re.search(r"#W\d{7}", json.dumps(messages))
    return f"About order {order[0]}: {brief(messages)}" if order else brief(messages)
