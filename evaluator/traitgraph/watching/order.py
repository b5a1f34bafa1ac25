"""What a pass is to do: from its arguments, else the `[watch]` table, else what the last pass was told."""

import json
from dataclasses import dataclass
from datetime import datetime
from math import inf

from traitgraph.errors import InputError
from traitgraph.readers.values.storable import snake_case
from traitgraph.rubric.model import META_PART
from traitgraph.selection import rate_in
from traitgraph.settings import WatchSettings
from traitgraph.store.properties import META

_REMEMBERED = ("sample", "daily_budget", "by")


@dataclass(frozen=True, kw_only=True)
class WatchOrder:
    """The settings of one pass."""

    sample: float
    daily_budget: float | None
    by: str | None
    write_back: bool
    quiet_seconds: float
    reset: bool
    since: datetime | None
    """Older messages are passed over, also when a file is read whole again."""

    @classmethod
    def of(
        cls,
        given: WatchSettings,
        table: WatchSettings,
        *,
        of_any_source: str | None,
        of_this_source: str | None,
        since: datetime | None,
        reset: bool,
    ) -> "WatchOrder":
        """Return the order, having checked it. The two JSON texts are the settings of the latest passes.

        All sources share one budget. A source keeps its other settings, and a new one starts with the latest.
        """
        latest, own = (json.loads(each or "{}") for each in (of_any_source, of_this_source))
        values = (own or latest) | {"daily_budget": latest.get("daily_budget")} | table.model_dump(exclude_none=True)
        values |= {name: value for name in _REMEMBERED if (value := getattr(given, name)) is not None}
        by, budget = values.get("by"), values.get("daily_budget")
        if by not in (None, "none", "agent") and not (by.startswith(META_PART) and by != META_PART):
            raise InputError(f'--by takes agent, meta.KEY or none; not "{by}".')
        return cls(
            sample=rate_in(values.get("sample", 1.0)),
            daily_budget=None if budget == inf else budget,
            by=None if by == "none" else by,
            write_back=given.write_back or table.write_back,
            quiet_seconds=60 * table.quiet_minutes,
            reset=reset,
            since=since or (datetime.fromisoformat(own["since"]) if "since" in own else None),
        )

    @property
    def to_remember(self) -> str:
        """What later passes keep to, as JSON."""
        values = {name: value for name in (*_REMEMBERED, "since") if (value := getattr(self, name)) is not None}
        return json.dumps(values, default=datetime.isoformat)

    def ceiling(self, spent_today: float, max_cost: float | None) -> float | None:
        """Return the most that this pass may spend."""
        left = None if self.daily_budget is None else max(0.0, self.daily_budget - spent_today)
        return min((each for each in (left, max_cost) if each is not None), default=None)


def property_behind(by: str | None) -> str | None:
    """Return `agent`, or the property of the column that segments go by."""
    return by if by is None or by == "agent" else META.key(snake_case(by.removeprefix(META_PART)))
